{{- if not .Values.accountOnly }}
{{- if .Values.route.enabled }}
apiVersion: route.openshift.io/v1
kind: Route
metadata:
  {{- include "trimtab.metadata" (list . "") | nindent 2 }}
  annotations: {{ toJson .Values.route.annotations }}
spec:
  host: {{ include "trimtab.host" . }}
  to:
    kind: Service
    name: {{ include "trimtab.name" . }}
  port:
    targetPort: http
  tls:
    termination: edge
    insecureEdgeTerminationPolicy: Redirect
{{- end }}
{{- end }}
