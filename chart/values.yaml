image:
  # No image is published: build the Dockerfile, and push it to a registry of yours.
  repository: trimtab
  # The default is the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
  pullSecrets: []

replicas: 2

# The address that browsers use, such as https://trimtab.example.com. Signing in, the Ingress and the Route need it.
publicUrl: ''

# Without an issuer nobody can sign in, and only bearer tokens work.
oidc:
  issuer: ''
  clientId: ''
  # Give the secret here, or name a Secret that has it under the key client-secret.
  clientSecret: ''
  existingSecret: ''
  usernameClaim: sub
  groupsClaim: groups
  # Put before each user and group, as RoleBindings must then name them. '-' is none.
  prefix: 'oidc:'
  # Separated by spaces. Empty asks for the usual ones that the provider offers.
  scopes: ''
  # A ConfigMap whose key ca.crt holds the provider's certificate authority, if that is private.
  caConfigMap: ''

# The names that Trimtab may act as, with their prefix. An empty list allows any name: see docs/security.md.
impersonate:
  users: []
  groups: []
  # Lets a pipeline's ServiceAccount make schedules, and changes for later. Trimtab may then act as any ServiceAccount.
  serviceAccounts: false

cookieKey:
  # A Secret with 32 characters or more under the key cookie-key. Without it the chart makes one and keeps it.
  # Set this where Helm only renders the chart, as under Argo CD: there the key would be new on every sync.
  existingSecret: ''

readOnly: false

# The configuration file of docs/settings.md, as YAML or as its text: Git and chart repositories, and the rest.
config: {}
# A Secret with the tokens that it names. Its key ops is the file secrets/ops, so write tokenFile: secrets/ops.
configSecret: ''

# A Secret whose key config is a kubeconfig for other clusters. List those to serve under config.clusters;
# the one that Trimtab runs in is in-cluster.
kubeconfigSecret: ''
# On such another cluster: install only Trimtab's account, with its rights and a token.
accountOnly: false

# The room in /tmp, which holds the fetched repositories.
scratchSize: 1Gi

# Templates for the catalogue, by file name. Each is the file's text, or the same as YAML.
templates: {}

# Owner files, which describe your operators, by file name. Each is the file's text, or the same as YAML.
owners: {}

# Operators' resources that Trimtab's own account may read and watch everywhere. Any other is read as each person.
watch:
  # Those of the built-in catalogue. Some, such as a Grafana, can hold passwords.
  catalogue: false
  # Others, as kubectl names them: widgets.example.com.
  resources: []

ingress:
  enabled: false
  className: ''
  tlsSecret: ''
  annotations: {}

# On OpenShift.
route:
  enabled: false
  annotations: {}

resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 1Gi

# OpenShift picks the user itself, so none is named here.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault

extraEnv: []
podAnnotations: {}
nodeSelector: {}
tolerations: []
