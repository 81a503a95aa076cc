{{- define "trimtab.name" -}}
{{ ternary .Release.Name (printf "%s-trimtab" .Release.Name) (contains "trimtab" .Release.Name) | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "trimtab.selector" -}}
app.kubernetes.io/name: trimtab
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "trimtab.labels" -}}
{{ include "trimtab.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes the root context and a suffix for the name. */}}
{{- define "trimtab.metadata" -}}
{{- $root := first . -}}
name: {{ include "trimtab.name" $root }}{{ last . }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "trimtab.labels" $root | nindent 2 }}
{{- end }}

{{- define "trimtab.host" -}}
{{ (required "The Ingress and the Route take their host from publicUrl: set it." .Values.publicUrl | trim | urlParse).hostname | lower | quote }}
{{- end }}
