// An operator that Trimtab does not know, for teaching it one.
import type { KubeObject } from '@/lib/core/model/objects'
import { crd, defaulted, fields, integer, oneOf, port, text, anything } from '@/sandbox/crds/schema'
import { holds } from '@/sandbox/kube/converge'
import { DEPLOYMENT, SERVICE } from '@/sandbox/kube/types'
import type { World } from '@/sandbox/world'
import { childOf, isToldToFail, runOperator } from './operator'
import { container, deployment } from './workloads'

export const MAILER = { apiVersion: 'sandbox.trimtab.dev/v1', kind: 'Mailer' }

interface Spec {
  smtp: { senders: number; port: number; image: string; resources?: object }
  serviceType: string
}

const smtp = fields({
  senders: defaulted({ ...integer, minimum: 0, description: 'How many senders deliver mail at once.' }, 1),
  port: defaulted(port, 2525),
  image: defaulted(text, 'registry.example.com/mailer:1.0.0'),
  resources: anything,
})

export const MAILER_CRD = crd(MAILER, {
  plural: 'mailers',
  spec: fields({
    smtp: defaulted(smtp, {}),
    batchSize: defaulted({ ...integer, description: 'Messages sent over one connection.' }, 50),
    serviceType: defaulted(oneOf('ClusterIP', 'NodePort', 'LoadBalancer'), 'ClusterIP'),
  }),
})

export function startMailerOperator(world: World): void {
  const { api } = world
  runOperator<KubeObject<Spec>>(world, {
    type: MAILER,
    children: [DEPLOYMENT, SERVICE],
    childLabels: 'app.kubernetes.io/managed-by=mailer-operator',
    async reconcile(mailer) {
      if (!mailer.spec || isToldToFail(world, mailer)) return
      const { name } = mailer.metadata
      const { senders, port: number, image, resources } = mailer.spec.smtp
      const selector = { 'app.kubernetes.io/managed-by': 'mailer-operator', 'app.kubernetes.io/instance': name }
      const more = { ports: [{ containerPort: number }], ...(resources && { resources }) }
      const containers = [container('smtp', image, '10m', '32Mi', more)]
      const spec = { type: mailer.spec.serviceType, selector, ports: [{ port: number }] }
      for (const child of [
        deployment(childOf(mailer, `${name}-smtp`, selector, true), { selector, replicas: senders, containers }),
        { ...SERVICE, metadata: childOf(mailer, name, selector, true), spec },
      ]) {
        const live = await api.find(child)
        if (!live) await api.create(child)
        else if (!holds(live, child)) await api.patch(live, child)
      }
    },
  })
}
