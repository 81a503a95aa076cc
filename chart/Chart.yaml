apiVersion: v2
name: trimtab
description: A web portal where teams run their Kubernetes apps, within their own permissions.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.21.0-0'
