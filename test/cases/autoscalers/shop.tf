variable "most" {
  default = 6
}

resource "kubernetes_horizontal_pod_autoscaler_v2" "shop" {
  metadata {
    name      = "shop"
    namespace = "team-a"
  }

  spec {
    min_replicas = "2"
    max_replicas = var.most

    scale_target_ref {
      api_version = "apps/v1"
      kind        = "Deployment"
      name        = "shop"
    }

    metric {
      type = "Pods"
      pods {
        metric {
          name = "jobs_pending"
        }
        target {
          type          = "Value"
          average_value = "25"
        }
      }
    }

    behavior {
      scale_down {
        select_policy = "Min"
        policy {
          type           = "Pods"
          value          = 1
          period_seconds = 60
        }
      }
    }
  }
}
