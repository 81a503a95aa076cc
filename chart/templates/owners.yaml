{{- if not .Values.accountOnly }}
{{- with .Values.owners }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "trimtab.metadata" (list $ "-owners") | nindent 2 }}
data:
  {{- range $file, $owner := . }}
  {{- $extension := ternary "" ".yaml" (regexMatch "(?i)\\.(ya?ml|json)$" $file) }}
  {{ print $file $extension | quote }}: {{ ternary $owner (toYaml $owner) (kindIs "string" $owner) | toJson }}
  {{- end }}
{{- end }}
{{- end }}
