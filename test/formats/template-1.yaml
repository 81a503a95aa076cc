format: 1
name: cache
title: Cache
description: A key-value store with a password and a volume.
schema:
  required: [password]
  properties:
    password: { type: string, format: password, title: Password }
    greeting: { type: string, title: Greeting, default: Grüß dich }
    size: { type: string, format: memory, title: Volume size, default: 1Gi }
    replicas: { type: integer, minimum: 1, maximum: 3, default: 1 }
    env: { type: object, title: Environment }
    shared: { type: boolean, title: Give it a Service, default: true }
objects:
  - apiVersion: v1
    kind: Secret
    metadata:
      name: ${name}
    stringData:
      password: ${values.password}
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: ${name}-settings
    data:
      greeting: ${values.greeting}
      replicas: ${values.replicas}
      start: echo $${HOME} in ${namespace}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: ${name}
    spec:
      replicas: ${values.replicas}
      serviceName: ${name}
      selector:
        matchLabels:
          app: ${name}
      template:
        metadata:
          labels:
            app: ${name}
        spec:
          containers:
            - name: cache
              image: registry.example.com/cache:7.4
              env: ${values.env | env}
              envFrom:
                - secretRef:
                    name: ${name}
              volumeMounts:
                - { name: data, mountPath: /data }
      volumeClaimTemplates:
        - metadata: { name: data }
          spec:
            accessModes: [ReadWriteOnce]
            resources:
              requests:
                storage: ${values.size}
  - $if: values.shared
    apiVersion: v1
    kind: Service
    metadata:
      name: ${name}
    spec:
      selector:
        app: ${name}
      ports:
        - { name: cache, port: 6379 }
