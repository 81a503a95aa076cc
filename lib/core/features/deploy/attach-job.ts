import { dequal } from 'dequal'
import { type Facts, optional } from '@/lib/core/model/facts'
import type { Kind } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, refOf, type Workload } from '@/lib/core/model/objects'
import type { Edits, Warning, WriteStep } from '@/lib/core/model/plan'
import { valueAt, withValues } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { listed } from '@/lib/core/model/words'
import type { Attachments } from './attachment-fields'
import type { Container } from './container-edits'
import { isMadeFor, MADE_FOR, madeForValue } from './made-for'

// What the parts of `attach` share.

export const POD = '/spec/template/spec'

/** A workload on its way to what was asked, and what must be written before it. */
export interface Attached {
  workload: Workload
  steps: WriteStep[]
  phrases: string[]
  warnings: Warning[]
}

export interface Job extends Attached {
  facts: Facts
  /** The container's path in the workload. */
  at: string
  wanted: Attachments
  /** `values` in a deploy, `settings` afterwards. */
  input: string
}

export function refuse({ input }: Job, key: keyof Attachments, message: string): never {
  throw new Problem(400, 'bad-input', `${input}.${key}: ${message}`, { field: `${input}.${key}` })
}

export function containerAt(workload: Workload, at: string): Container {
  return valueAt(workload, at) as Container
}

export function edit(job: Job, edits: Edits): void {
  const emptied = Object.entries(edits).map(([path, value]) => [
    path,
    dequal(value, []) ? undefined : (value ?? undefined),
  ])
  job.workload = withValues(job.workload, Object.fromEntries(emptied))
}

/** A deploy makes all anew. Someone who can only request a change need not read it: whoever approves plans it again. */
export function readExisting<T extends KubeObject>(job: Job, kind: Kind<T>, name: string): T | undefined {
  const { facts, workload } = job
  const { namespace } = refOf(workload)
  if (!workload.metadata.uid) return undefined
  const read = facts.get(kind, namespace, name)
  if (read.gap === 'forbidden' && !facts.can({ verb: 'patch', kind, namespace, name })) return undefined
  return optional(read, `${kind.kind} ${name} in ${namespace}`)
}

export function readOwn<T extends KubeObject>(job: Job, kind: Kind<T>, name: string): T | undefined {
  const found = readExisting(job, kind, name)
  if (!found || isMadeFor(found, job.workload)) return found
  throw new Problem(
    409,
    'name-taken',
    `${nameOf(found)} exists, and Trimtab did not make it for ${nameOf(job.workload)}. Rename it first.`,
  )
}

export function create(job: Job, { kind }: Kind, name: string, content: object, own = true): void {
  const labels = own ? { [MADE_FOR]: madeForValue(job.workload) } : undefined
  const metadata = { namespace: job.workload.metadata.namespace, name, labels }
  job.steps.push({ verb: 'create', object: { apiVersion: 'v1', kind, metadata, ...content } })
}

export function say(job: Job, map: Record<string, unknown>, set: string, unset: string): void {
  for (const [verb, gone] of [
    [set, false],
    [unset, true],
  ] as const) {
    const names = Object.keys(map).filter((name) => (map[name] === null) === gone)
    if (names.length > 0) job.phrases.push(`${verb} ${listed(names)}`)
  }
}
