import { randomBytes } from 'node:crypto'
import type { Manifest } from '@/sandbox/kube/api'
import { AWX, NOOBAA, TOWER } from '@/sandbox/kube/types'
import { CURRENT_AWX_OPERATOR } from '@/sandbox/operators/awx-install'
import { MAILER } from '@/sandbox/operators/mailer'
import { container, deployment } from '@/sandbox/operators/workloads'

/** Apps that an operator runs. */
export function operated(): Manifest[] {
  const secret = (): string => randomBytes(12).toString('hex')
  const tower = {
    tower_hostname: 'tower.example.com',
    tower_task_replicas: '1',
    tower_admin_user: 'admin',
    tower_admin_password: secret(),
    tower_secret_key: secret(),
    tower_postgres_pass: secret(),
  }
  return [
    ...awx('awx', CURRENT_AWX_OPERATOR, { ingress_type: 'Route' }),
    ...awx('awx-legacy', '2.0.0', {}),
    { ...TOWER, metadata: { namespace: 'tower', name: 'tower' }, spec: tower },
    { ...NOOBAA, metadata: { namespace: 'storage', name: 'noobaa' }, spec: {} },
    { ...MAILER, metadata: { namespace: 'mail', name: 'outbox' }, spec: {} },
  ]
}

/** The stand-in reads the release to behave as from the operator's image. */
function awx(name: string, release: string, spec: object): Manifest[] {
  const labels = { 'control-plane': 'controller-manager' }
  const containers = [
    container('awx-manager', `quay.io/ansible/awx-operator:${release}`, '50m', '32Mi'),
    container('kube-rbac-proxy', 'quay.io/brancz/kube-rbac-proxy:v0.15.0', '5m', '64Mi'),
  ]
  const metadata = { namespace: name, name: 'awx-operator-controller-manager', labels }
  return [
    deployment(metadata, { selector: labels, replicas: 1, containers }),
    { ...AWX, metadata: { namespace: name, name }, spec },
  ]
}
