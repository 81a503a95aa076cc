{{- if not .Values.accountOnly }}
{{- with .Values.templates }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "trimtab.metadata" (list $ "-templates") | nindent 2 }}
data:
  {{- range $file, $template := . }}
  {{- $extension := ternary "" ".yaml" (regexMatch "(?i)\\.(ya?ml|json)$" $file) }}
  {{ print $file $extension | quote }}: {{ ternary $template (toYaml $template) (kindIs "string" $template) | toJson }}
  {{- end }}
{{- end }}
{{- end }}
