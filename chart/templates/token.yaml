{{- if .Values.accountOnly }}
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  {{- include "trimtab.metadata" (list . "-token") | nindent 2 }}
  annotations:
    kubernetes.io/service-account.name: {{ include "trimtab.name" . }}
{{- end }}
