{{- if not .Values.accountOnly }}
{{- with .Values.config }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "trimtab.metadata" (list $ "-config") | nindent 2 }}
data:
  config.yaml: {{ ternary . (toYaml .) (kindIs "string" .) | toJson }}
{{- end }}
{{- end }}
