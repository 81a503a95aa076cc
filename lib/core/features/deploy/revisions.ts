import { ROLLOUT } from '@/lib/core/model/workload-kinds'
import { ROLLOUT_HASH } from '@/lib/core/features/rollouts/rollout'
import { dequal } from 'dequal'
import { isOwnedBy } from '@/lib/core/model/chain'
import type { Facts, Read } from '@/lib/core/model/facts'
import { RESTARTED_AT } from '@/lib/core/model/fields'
import { DEPLOYMENT, isKind, type Kind, REPLICA_SET } from '@/lib/core/model/kinds'
import type { KubeObject, PodTemplate, Workload } from '@/lib/core/model/objects'
import type { Edits } from '@/lib/core/model/plan'
import { dotted, isRecord, pointer, valueAt, withValues } from '@/lib/core/model/pointer'
import { formatSelector } from '@/lib/core/model/selector'
import { compareVariables, envListPath } from '@/lib/core/model/variables'
import { type Container, listContainers } from './container-edits'

const CONTROLLER_REVISION: Kind = { group: 'apps', kind: 'ControllerRevision' }

export interface Revision {
  revision: number
  /** A revision that is rolled back to gets a new number; these are its old ones. */
  formerly: number[]
  createdAt?: string
  template: PodTemplate
}

function toRevision(object: KubeObject & { revision?: number }): Revision {
  const { annotations = {}, creationTimestamp } = object.metadata
  const template = (valueAt(object, '/spec/template') ?? valueAt(object, '/data/spec/template') ?? {}) as PodTemplate
  const note = (key: string): string | undefined =>
    annotations[`rollout.argoproj.io/${key}`] ?? annotations[`deployment.kubernetes.io/${key}`]
  return {
    revision: object.revision ?? Number(note('revision') ?? 0),
    formerly: note('revision-history')?.split(',').map(Number) ?? [],
    createdAt: creationTimestamp,
    template: withValues(template, {
      '/$patch': undefined,
      '/metadata/labels/pod-template-hash': undefined,
      [pointer('metadata', 'labels', ROLLOUT_HASH)]: undefined,
    }),
  }
}

/** The pod templates that Kubernetes has kept for a workload, newest first. */
export function readRevisions(facts: Facts, workload: Workload): Read<Revision[]> {
  // No watch covers these kinds. The last term excludes nothing, but makes a live view read again after each rollout.
  const seen = `trimtab.dev/seen!=${workload.status?.observedGeneration ?? 0}.${valueAt(workload, '/status/currentPodHash') ?? 0}`
  const labelSelector = [formatSelector(workload.spec?.selector), seen].filter(Boolean).join()
  const kind = isKind(workload, DEPLOYMENT, ROLLOUT) ? REPLICA_SET : CONTROLLER_REVISION
  const read = facts.list(kind, workload.metadata.namespace ?? '', { labelSelector })
  if (read.gap) return read
  const own = read.value.filter((object) => isOwnedBy(object, workload))
  return { value: own.map(toRevision).sort((a, b) => b.revision - a.revision) }
}

function namesOf(list: unknown): unknown {
  return Array.isArray(list) && list.every(isRecord) ? list.map(({ name }) => name) : undefined
}

/** The smallest edits between two values, so that a review shows an image and not a whole pod template. */
export function editsTo(before: unknown, after: unknown, path: string): Edits {
  if (dequal(before, after)) return {}
  const alike = (isRecord(before) && isRecord(after)) || (namesOf(before) && dequal(namesOf(before), namesOf(after)))
  // A variable has a name, so it is never addressed by its place.
  if (!alike || envListPath(path)) return { [path]: after }
  const keys = Object.keys({ ...(before as object), ...(after as object) }).map((key) => pointer(key))
  return Object.assign({}, ...keys.map((key) => editsTo(valueAt(before, key), valueAt(after, key), path + key)))
}

const PARTS: [RegExp, string][] = [
  [new RegExp(`^${RESTARTED_AT.replace('/spec/template', '')}$`), 'restarted'],
  [/secret-revisions$/, 'secret values'],
  [/^\/spec\/volumes|^\/volumeMounts/, 'files or volumes'],
  [/^\/spec\/imagePullSecrets/, 'pull secret'],
]

/** The name of what lies at a path, down to `depth` keys. */
function namePart(path: string, depth: number): string {
  return (
    PARTS.find(([rule]) => rule.test(path))?.[1] ??
    dotted(
      path
        .split('/')
        .slice(0, depth + 1)
        .join('/'),
    )
  )
}

function describeContainer(before: Container, after: Container): string[] {
  const filled = ({ resources, ...rest }: Container): object => ({
    ...rest,
    resources: { requests: {}, limits: {}, ...resources },
  })
  return Object.entries(editsTo(filled(before), filled(after), '')).flatMap(([path, value]) => {
    if (/^\/env(\/|$)/.test(path))
      return compareVariables(before.env, after.env).map(({ name, change }) => `${name} ${change}`)
    const [, side, resource] = /^\/resources\/(request|limit)s\/(.*)$/.exec(path) ?? []
    if (side) return `${resource} ${side} ${valueAt(before, path) ?? 'none'} → ${value ?? 'none'}`
    return path === '/image' ? 'image' : namePart(path, 1)
  })
}

/** How a pod template differs from the one before it, in a few words each and with no value of a variable. */
export function describeDifferences(before: PodTemplate, after: PodTemplate): string[] {
  const [old, now] = [before, after].map(
    (template) => new Map(listContainers(template).map(({ container }) => [container.name, container])),
  )
  const names = [...new Set([...old!.keys(), ...now!.keys()])]
  const inside = names.flatMap((name) => {
    const [was, is] = [old!.get(name), now!.get(name)]
    if (!was || !is) return `container ${name} ${is ? 'added' : 'removed'}`
    return describeContainer(was, is).map((words) => (names.length > 1 ? `${name}: ${words}` : words))
  })
  const rest = (template: PodTemplate): PodTemplate =>
    withValues(template, {
      '/spec/containers': undefined,
      '/spec/initContainers': undefined,
      '/metadata/annotations': { ...template.metadata?.annotations },
    })
  return [
    ...new Set([...inside, ...Object.keys(editsTo(rest(before), rest(after), '')).map((path) => namePart(path, 2))]),
  ]
}
