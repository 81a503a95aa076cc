{{- if not .Values.accountOnly }}
{{- if not .Values.cookieKey.existingSecret }}
{{- $kept := lookup "v1" "Secret" .Release.Namespace (printf "%s-cookie-key" (include "trimtab.name" .)) }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "trimtab.metadata" (list . "-cookie-key") | nindent 2 }}
  annotations:
    # The records outlive the release, and this key opens what is sealed in them.
    helm.sh/resource-policy: keep
data:
  cookie-key: {{ dig "data" "cookie-key" (randAlphaNum 64 | b64enc) $kept | quote }}
{{- end }}
{{- if and .Values.oidc.clientSecret (not .Values.oidc.existingSecret) }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "trimtab.metadata" (list . "-oidc") | nindent 2 }}
data:
  client-secret: {{ .Values.oidc.clientSecret | toString | b64enc | quote }}
{{- end }}
{{- end }}
