{{- if not .Values.accountOnly }}
apiVersion: v1
kind: Service
metadata:
  {{- include "trimtab.metadata" (list . "") | nindent 2 }}
spec:
  selector:
    {{- include "trimtab.selector" . | nindent 4 }}
  ports:
    - { name: http, port: 80, targetPort: http }
{{- end }}
