format: 1
group: example.com
kind: Widget
components:
  - name: api
    workload: { kind: Deployment, name: '${name}-api' }
    replicas: /spec/api/size
    image: /spec/api/image
    resources: /spec/api/resources
services:
  - name: '${name}'
    type: /spec/service/type
