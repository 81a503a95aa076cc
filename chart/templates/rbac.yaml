{{- /* The rules and their reasons are in rbac.json, from which the sandbox also takes them. */}}
{{- $rules := .Files.Get "rbac.json" | fromJson }}
{{- $name := include "trimtab.name" . }}
{{- $clusterRules := concat $rules.watch $rules.identify }}
{{- if .Values.oidc.issuer }}
{{- range $rules.impersonate }}
{{- $clusterRules = append $clusterRules (set . "resourceNames" (get $.Values.impersonate (first .resources))) }}
{{- end }}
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
