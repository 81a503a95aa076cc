{{- if not .Values.accountOnly }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "trimtab.metadata" (list . "") | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "trimtab.selector" . | nindent 6 }}
{{- end }}
