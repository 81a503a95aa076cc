apiVersion: v1
items:
  - apiVersion: autoscaling/v2beta2
    kind: HorizontalPodAutoscaler
    metadata:
      annotations:
        kubectl.kubernetes.io/last-applied-configuration: |
          {"apiVersion":"autoscaling/v2beta2","kind":"HorizontalPodAutoscaler"}
      creationTimestamp: '2025-03-01T14:05:00Z'
      name: shop
      namespace: team-a
      resourceVersion: '4711'
      uid: 5b0c7a52-6a0e-4c57-9d53-0d5f6f1a2b3c
    spec:
      maxReplicas: 6
      metrics:
        - resource:
            name: cpu
            target:
              averageUtilization: 75
              type: Utilization
          type: Resource
      minReplicas: 2
      scaleTargetRef:
        apiVersion: apps/v1
        kind: Deployment
        name: shop
    status:
      currentMetrics: null
      desiredReplicas: 0
kind: List
metadata:
  resourceVersion: ''
