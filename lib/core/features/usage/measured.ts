import { listWorkloads, readApp, readPods } from '@/lib/core/features/apps/app'
import { listContainers } from '@/lib/core/features/deploy/container-edits'
import { podUsage } from '@/lib/core/features/scaling/quota'
import type { Facts } from '@/lib/core/model/facts'
import { POD } from '@/lib/core/model/kinds'
import { nameOf, type ObjectRef, refOf, type Workload } from '@/lib/core/model/objects'
import { Problem } from '@/lib/core/model/problem'
import type { Target } from '@/lib/core/model/target'
import { listed } from '@/lib/core/model/words'

/** Cores and bytes. */
export interface Amounts {
  cpu?: number
  memory?: number
}

export interface Sized {
  name: string
  requests: Amounts
  limits: Amounts
}

/** One component of an app whose use the caller may read. Every query is built from one of these. */
export interface Measured {
  app: ObjectRef
  component: string
  components: string[]
  workload: Workload
  namespace: string
  /** Patterns for the names of its pods, past and present, and for those of apps whose names start like its own. */
  pods: string
  otherPods?: string
  /** With the namespace's defaults filled in. */
  containers: Sized[]
}

/** The letters of a template's hash. It has no vowels, so no word passes for one. */
const HASH = '[bcdfghjklmnpqrstvwxz2456789]'
/** The API server cuts a generated name here, and adds five characters. */
const STEM_LENGTH = 58

export function escapePattern(name: string): string {
  return name.replaceAll(/[^\w-]/g, '\\$&')
}

/** Undefined for a kind whose way of naming pods is unknown. */
export function podPattern(kind: string, name: string): string | undefined {
  const stem = escapePattern(`${name}-`.slice(0, STEM_LENGTH))
  const room = STEM_LENGTH - name.length - 1
  if (kind === 'StatefulSet') return `${escapePattern(name)}-[0-9]+`
  if (kind !== 'DaemonSet' && kind !== 'Deployment' && kind !== 'Rollout') return undefined
  if (kind === 'DaemonSet' || room <= 0) return `${stem}[a-z0-9]{5}`
  return `${stem}(${HASH}{5,10}-${room <= 10 ? `|${HASH}{${room}}` : ''})[a-z0-9]{5}`
}

export function isOwnPod({ pods, otherPods }: Pick<Measured, 'pods' | 'otherPods'>, name: string): boolean {
  const matches = (pattern?: string): boolean => pattern !== undefined && new RegExp(`^(${pattern})$`).test(name)
  return matches(pods) && !matches(otherPods)
}

/** A pod's total, or undefined unless every container states it. */
export function podTotal(containers: Sized[], side: 'requests' | 'limits', name: keyof Amounts): number | undefined {
  return containers.reduce((sum, container) => sum + (container[side][name] ?? NaN), 0) || undefined
}

function readContainers(facts: Facts, namespace: string, workload: Workload): Sized[] {
  return listContainers(workload.spec?.template)
    .filter(({ container, init }) => !init || container.restartPolicy === 'Always')
    .map(({ container }) => {
      const usage = podUsage(facts, namespace, { spec: { containers: [container] } })
      const side = (key: string): Amounts => ({ cpu: usage[`${key}.cpu`], memory: usage[`${key}.memory`] })
      return { name: container.name, requests: side('requests'), limits: side('limits') }
    })
}

/** Prometheus knows nothing of RBAC, so the caller must be able to read the app and to list its pods. */
export function readMeasured(facts: Facts, target: Target, named?: string): Measured {
  const { namespace } = target
  const { root, components } = readApp(facts, target)
  if (!facts.can({ verb: 'list', kind: POD, namespace })) {
    throw new Problem(403, 'forbidden', `To see what an app uses, you need "list" on pods in ${namespace}.`)
  }
  if (components.length === 0) throw new Problem(409, 'no-workload', `${nameOf(root)} has no workload to measure.`)
  const names = components.map(({ name }) => name)
  const found = named
    ? components.find(({ name }) => name === named)
    : (components.find(({ workload }) => workload.metadata.name === target.name) ?? components[0])
  if (!found) {
    const message = `${nameOf(root)} has no component "${named}". Name ${listed(names, 'disjunction')}.`
    throw new Problem(400, 'bad-component', message, { field: 'component' })
  }
  const { workload } = found
  const { name } = workload.metadata
  const present = (): string =>
    (readPods(facts, workload) ?? []).map((pod) => escapePattern(pod.metadata.name)).join('|')
  const pods = podPattern(workload.kind, name) ?? (present() || escapePattern(name))
  const others = listWorkloads(facts, namespace)
    .filter(({ metadata }) => metadata.name.startsWith(`${name}-`))
    .flatMap(({ kind, metadata }) => podPattern(kind, metadata.name) ?? [])
    .filter((pattern) => pattern !== pods)
  return {
    app: refOf(root),
    component: found.name,
    components: names,
    workload,
    namespace,
    pods,
    otherPods: others.join('|') || undefined,
    containers: readContainers(facts, namespace, workload),
  }
}
