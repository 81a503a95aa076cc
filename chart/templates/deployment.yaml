{{- if not .Values.accountOnly }}
{{- $name := include "trimtab.name" . }}
{{- $oidc := .Values.oidc }}
{{- $env := dict "PUBLIC_URL" .Values.publicUrl "READ_ONLY" .Values.readOnly "STORE_NAMESPACE" .Release.Namespace }}
{{- if $oidc.issuer }}
{{- $_ := required "oidc.issuer needs publicUrl: the address that browsers use." .Values.publicUrl }}
{{- $_ := set $env "OIDC_CLIENT_ID" (required "oidc.issuer needs oidc.clientId." $oidc.clientId) }}
{{- $env = merge $env (dict "OIDC_ISSUER" $oidc.issuer "OIDC_PREFIX" ($oidc.prefix | default "-") "OIDC_SCOPES" $oidc.scopes) }}
{{- $env = merge $env (dict "OIDC_USERNAME_CLAIM" $oidc.usernameClaim "OIDC_GROUPS_CLAIM" $oidc.groupsClaim) }}
{{- $_ := set $env "OIDC_ALLOWED_GROUPS" (join "," .Values.impersonate.groups) }}
{{- end }}
{{- if .Values.templates }}
{{- $_ := set $env "TEMPLATES" "/etc/trimtab/templates" }}
{{- end }}
{{- if .Values.config }}
{{- $_ := set $env "CONFIG" "/etc/trimtab/config.yaml" }}
{{- end }}
{{- if .Values.kubeconfigSecret }}
{{- $env = merge $env (dict "KUBECONFIG" "/etc/trimtab/clusters/config" "CONTEXT" "in-cluster") }}
{{- end }}
{{- if .Values.owners }}
{{- $_ := set $env "OWNERS" "/etc/trimtab/owners" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "trimtab.metadata" (list . "") | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  selector:
    matchLabels:
      {{- include "trimtab.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "trimtab.labels" . | nindent 8 }}
      annotations:
        # New templates, configuration or client secret roll the pods.
        checksum/settings: {{ list .Values.templates .Values.config $oidc.clientSecret | toJson | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      enableServiceLinks: false
      securityContext: {{ toJson .Values.podSecurityContext }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "trimtab.selector" . | nindent 14 }}
      containers:
        - name: trimtab
          image: {{ printf "%s:%v" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [--team, --host, 0.0.0.0, --port, '3000']
          env:
            {{- range $key, $value := $env }}
            {{- if $value }}
            - name: TRIMTAB_{{ $key }}
              value: {{ $value | quote }}
            {{- end }}
            {{- end }}
            - name: TRIMTAB_COOKIE_KEY
              valueFrom:
                secretKeyRef:
                  name: {{ .Values.cookieKey.existingSecret | default (printf "%s-cookie-key" $name) }}
                  key: cookie-key
            {{- if or $oidc.clientSecret $oidc.existingSecret }}
            - name: TRIMTAB_OIDC_CLIENT_SECRET
              valueFrom:
                secretKeyRef:
                  name: {{ $oidc.existingSecret | default (printf "%s-oidc" $name) }}
                  key: client-secret
            {{- end }}
            {{- if $oidc.caConfigMap }}
            - name: NODE_EXTRA_CA_CERTS
              value: /etc/trimtab/oidc/ca.crt
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: http
              containerPort: 3000
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          # Patient, because through a short outage of the API server a page that says "stale" beats no page.
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          # Trimtab exits at once on SIGTERM, so the Service must have dropped the pod by then.
          lifecycle:
            preStop:
              exec:
                command: [sleep, '5']
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            {{- if .Values.config }}
            - { name: config, mountPath: /etc/trimtab/config.yaml, subPath: config.yaml, readOnly: true }
            {{- end }}
            {{- if .Values.kubeconfigSecret }}
            - { name: clusters, mountPath: /etc/trimtab/clusters, readOnly: true }
            {{- end }}
            {{- if .Values.configSecret }}
            - { name: config-secret, mountPath: /etc/trimtab/secrets, readOnly: true }
            {{- end }}
            {{- if .Values.owners }}
            - { name: owners, mountPath: /etc/trimtab/owners, readOnly: true }
            {{- end }}
            {{- if .Values.templates }}
            - { name: templates, mountPath: /etc/trimtab/templates, readOnly: true }
            {{- end }}
            {{- if $oidc.caConfigMap }}
            - { name: oidc-ca, mountPath: /etc/trimtab/oidc, readOnly: true }
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: { sizeLimit: {{ .Values.scratchSize | default "1Gi" | quote }} }
        {{- if .Values.config }}
        - name: config
          configMap:
            name: {{ $name }}-config
        {{- end }}
        {{- with .Values.kubeconfigSecret }}
        - name: clusters
          secret:
            secretName: {{ . | quote }}
        {{- end }}
        {{- with .Values.configSecret }}
        - name: config-secret
          secret:
            secretName: {{ . | quote }}
        {{- end }}
        {{- if .Values.owners }}
        - name: owners
          configMap:
            name: {{ $name }}-owners
        {{- end }}
        {{- if .Values.templates }}
        - name: templates
          configMap:
            name: {{ $name }}-templates
        {{- end }}
        {{- with $oidc.caConfigMap }}
        - name: oidc-ca
          configMap:
            name: {{ . }}
        {{- end }}
{{- end }}
