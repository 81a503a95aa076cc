{{- /* The rules and their reasons are in rbac.json, from which the sandbox also takes them. */}}
{{- $rules := .Files.Get "rbac.json" | fromJson }}
{{- $name := include "trimtab.name" . }}
{{- $clusterRules := concat $rules.watch $rules.sources $rules.identify }}
{{- $watch := .Values.watch | default dict }}
{{- $operators := $watch.resources | default list }}
{{- if $watch.catalogue }}
{{- $operators = concat $operators (.Files.Get "operators.json" | fromJsonArray) }}
{{- end }}
{{- range $operators }}
{{- $resource := . | toString | trim | lower }}
{{- if not (regexMatch "^[a-z0-9-]+(\\.[a-z0-9-]+){2,}$" $resource) }}
{{- fail (printf "watch.resources: %q is no custom resource. Write its plural and group: widgets.example.com." $resource) }}
{{- end }}
{{- $parts := splitn "." 2 $resource }}
{{- $rule := dict "why" "Apps that an operator runs." "apiGroups" (list $parts._1) "resources" (list $parts._0) "verbs" (list "get" "list" "watch") }}
{{- $clusterRules = append $clusterRules $rule }}
{{- end }}
{{- if .Values.oidc.issuer }}
{{- range $rules.impersonate }}
{{- $clusterRules = append $clusterRules (set . "resourceNames" (get $.Values.impersonate (first .resources))) }}
{{- end }}
{{- end }}
{{- if .Values.impersonate.serviceAccounts }}
{{- $clusterRules = concat $clusterRules $rules.delegate }}
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "trimtab.metadata" (list . "") | nindent 2 }}
{{- range $kind, $granted := dict "ClusterRole" $clusterRules "Role" $rules.store }}
{{- $role := ternary $name (printf "%s-%s" $name $.Release.Namespace) (eq $kind "Role") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $role }}
  {{- if eq $kind "Role" }}
  namespace: {{ $.Release.Namespace | quote }}
  {{- end }}
  labels:
    {{- include "trimtab.labels" $ | nindent 4 }}
rules:
  {{- range $granted }}
  # {{ .why }}
  - apiGroups: {{ toJson .apiGroups }}
    resources: {{ toJson .resources }}
    verbs: {{ toJson .verbs }}
    {{- with .resourceNames }}
    resourceNames: {{ toJson . }}
    {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $role }}
  {{- if eq $kind "Role" }}
  namespace: {{ $.Release.Namespace | quote }}
  {{- end }}
  labels:
    {{- include "trimtab.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $role }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
