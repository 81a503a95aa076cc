import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { SERVICE } from '@/lib/core/model/kinds'
import { nameOf, refOf, type Service, type Workload } from '@/lib/core/model/objects'
import { Problem } from '@/lib/core/model/problem'
import type { Reach } from './allow-list'
import { ANNOTATIONS, kindAndName } from './annotations'

interface PodPort {
  name?: string
  containerPort: number
  protocol?: string
}

export function declaredPorts(workload: Workload): PodPort[] {
  return workload.spec?.template.spec?.containers.flatMap(({ ports }) => ports ?? []) ?? []
}

function portsFor(workload: Workload, port: number | undefined): PodPort[] {
  const declared = declaredPorts(workload)
  if (port) return [declared.find(({ containerPort }) => containerPort === port) ?? { containerPort: port }]
  if (declared.length === 1) return declared
  // Publishing them all would publish metrics and admin ports too.
  const has =
    declared.length === 0
      ? 'declares no port'
      : `has ports ${declared.map(({ containerPort }) => containerPort).join(', ')}`
  throw new Problem(400, 'bad-port', `${nameOf(workload)} ${has}. Give the port that its pods serve on.`, {
    field: 'port',
  })
}

function freeName(facts: Facts, workload: Workload): string {
  const { namespace, name } = refOf(workload)
  // A Service's name is one DNS label, and starts with a letter.
  const base = name
    .replaceAll('.', '-')
    .replace(/^(?=\d)/, 'app-')
    .slice(0, 55)
    .replace(/-+$/, '')
  const free = [base, `${base}-service`].find((candidate) => !ifReadable(facts.get(SERVICE, namespace, candidate)))
  if (free) return free
  throw new Problem(
    409,
    'name-taken',
    `Services ${base} and ${base}-service exist and serve other pods. Rename or remove one.`,
  )
}

/** A Service for a workload that has none. */
export function newService(facts: Facts, workload: Workload, { type, ranges }: Reach, port?: number): Service {
  const { matchLabels, matchExpressions } = workload.spec?.selector ?? {}
  // A Service has no expressions, and the labels alone could select other pods.
  const selector = matchExpressions?.length ? workload.spec?.template.metadata?.labels : matchLabels
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: {
      namespace: workload.metadata.namespace,
      name: freeName(facts, workload),
      annotations: { [ANNOTATIONS.madeFrom]: kindAndName(workload) },
    },
    spec: {
      type,
      selector,
      ports: portsFor(workload, port).map(({ name, containerPort, protocol = 'TCP' }) => ({
        name: name ?? `${protocol.toLowerCase()}-${containerPort}`,
        port: containerPort,
        targetPort: containerPort,
        protocol,
      })),
      ...(ranges.length > 0 && { loadBalancerSourceRanges: ranges }),
    },
  }
}
