import { z } from 'zod'
import { listContainers } from '@/lib/core/features/pods/containers'
import { type Facts, required } from '@/lib/core/model/facts'
import { type Access, POD } from '@/lib/core/model/kinds'
import { nameOf, type Pod } from '@/lib/core/model/objects'
import type { Plan } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { nameSchema, namespaceSchema } from '@/lib/core/model/target'
import { SHELLS } from './wire'

export const terminalSchema = z.strictObject({
  namespace: namespaceSchema,
  pod: nameSchema,
  container: nameSchema,
  shell: z.enum(SHELLS).default('auto'),
})

export type TerminalRequest = z.output<typeof terminalSchema>

/** Before Kubernetes 1.35 a WebSocket's exec asks only for get, which a role that reads everything has. */
export function terminalRights(namespace: string, name: string): Access[] {
  return (['create', 'get'] as const).map((verb) => ({ verb, kind: POD, namespace, name, subresource: 'exec' }))
}

export function explainNoTerminal(namespace: string): string {
  return `A terminal needs "create" and "get" on pods/exec in ${namespace}.`
}

export interface ShellHost {
  name: string
  running: boolean
  /** For a debug container: whose processes it sees. */
  debugs?: string
}

/** The pod's default container comes first. */
export function listShellHosts(pod: Pod): ShellHost[] {
  const first = pod.metadata.annotations?.['kubectl.kubernetes.io/default-container']
  const rank = ({ name, role }: { name: string; role: string }): number =>
    name === first ? 0 : role === 'main' ? 1 : 2
  const own = listContainers(pod).toSorted((a, b) => rank(a) - rank(b))
  const statuses = pod.status?.ephemeralContainerStatuses ?? []
  return [
    ...own.map(({ name, status }) => ({ name, running: Boolean(status?.state?.running) })),
    ...(pod.spec?.ephemeralContainers ?? []).map(({ name, targetContainerName }) => ({
      name,
      running: statuses.some((status) => status.name === name && status.state?.running),
      debugs: targetContainerName ?? 'the pod',
    })),
  ]
}

export function shellCommand({ shell }: TerminalRequest, pod: Pod): string[] {
  if (shell !== 'auto') return [shell]
  if (pod.spec?.os?.name === 'windows' || pod.spec?.nodeSelector?.['kubernetes.io/os'] === 'windows') return ['cmd']
  return ['sh', '-c', 'export TERM=xterm-256color; command -v bash >/dev/null && exec bash; exec sh']
}

/** What the history keeps of a terminal. It has no steps, since what is typed is never seen. */
export function planTerminal(facts: Facts, { namespace, pod: name, container }: TerminalRequest): Plan {
  const pod = required(facts.get(POD, namespace, name), `Pod ${name} in ${namespace}`)
  const host = listShellHosts(pod).find((one) => one.name === container)
  if (!host) throw new Problem(404, 'not-found', `${nameOf(pod)} has no container ${container}.`)
  if (!host.running)
    throw new Problem(409, 'not-running', `${container} is not running. A debug container can still be added.`)
  return {
    summary: `Open a terminal in ${container} of ${nameOf(pod)}.`,
    subject: pod,
    steps: [],
    warnings: [],
    effects: ['What was typed and shown is not recorded.'],
    expect: [],
    undo: { by: 'nothing', why: 'Trimtab does not know what was done in it.' },
  }
}
