# Values for the workload module.
podResourceType       = "deployment"
podResourceTypeConfig = { minReplicas = "2", maxReplicas = "10" }
consistency = {
  hard = { namespace = "team-a", namespaceUniqueName = "shop" }
  soft = { labels = { tier = "web" } }
}
horizontalPodAutoscaler = {
  enabled = true
  metrics = [
    { type = "Resource", name = "cpu" },
    {
      type   = "External"
      name   = "q"
      metric = { matchLabels = {} }
      target = { type = "AverageValue", averageValue = 10, averageUtilization = "0" }
    },
  ]
}
