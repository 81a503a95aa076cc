import { AWX, TOWER } from '@/sandbox/kube/types'
import { anything, crd, defaulted, each, fields, flag, integer, listOf, oneOf, text } from './schema'

const awxSpec = fields({
  replicas: defaulted(integer, 1),
  ...each(integer, 'web_replicas', 'task_replicas', 'nodeport_port', 'uwsgi_processes'),
  ...each(defaulted(flag, true), 'web_manage_replicas', 'task_manage_replicas', 'auto_upgrade', 'set_self_labels'),
  ...each(anything, 'web_resource_requirements', 'task_resource_requirements'),
  ...each(text, 'deployment_type', 'image', 'image_version', 'admin_email', 'admin_password_secret'),
  admin_user: defaulted(text, 'admin'),
  task_privileged: defaulted(flag, false),
  // No one release has both, but one CRD has to serve the old operator and the new.
  postgres_data_path: text,
  idle_deployment: flag,

  service_type: oneOf('ClusterIP', 'clusterip', 'NodePort', 'nodeport', 'LoadBalancer', 'loadbalancer'),
  ...each(text, 'service_labels', 'service_annotations'),
  loadbalancer_protocol: defaulted(oneOf('http', 'https'), 'http'),
  loadbalancer_port: defaulted(integer, 80),
  ...each(defaulted(text, ''), 'loadbalancer_ip', 'loadbalancer_class'),

  ingress_type: oneOf('none', 'Ingress', 'ingress', 'Route', 'route'),
  ingress_hosts: listOf(fields(each(text, 'hostname', 'tls_secret'))),
  ...each(text, 'hostname', 'ingress_tls_secret', 'ingress_annotations', 'ingress_path', 'ingress_path_type'),
  ...each(text, 'ingress_class_name', 'ingress_controller', 'ingress_api_version'),
  ...each(text, 'route_host', 'route_tls_secret', 'route_api_version'),
  route_tls_termination_mechanism: defaulted(oneOf('Edge', 'edge', 'Passthrough', 'passthrough'), 'Edge'),
})

// As upstream, a condition's message is pruned and there is no observedGeneration.
const awxStatus = fields({
  ...each(text, 'URL', 'version', 'image', 'adminUser'),
  conditions: listOf(fields(each(text, 'type', 'status', 'reason', 'lastTransitionTime'))),
})

export const ANSIBLE_CRDS = [
  crd(AWX, { plural: 'awxs', spec: awxSpec, status: awxStatus }),
  crd(TOWER, { plural: 'towers', spec: anything }),
]
