import { dequal } from 'dequal'
import type { Container } from '@/lib/core/features/deploy/container-edits'
import { readRevisions } from '@/lib/core/features/deploy/revisions'
import { type Facts, required } from '@/lib/core/model/facts'
import { DAEMON_SET, DEPLOYMENT, isKind, STATEFUL_SET } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, type PodTemplate, type Workload } from '@/lib/core/model/objects'
import { valueAt } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import type { ReviewStep } from '@/lib/core/model/review'
import { compareVariables, envListPath } from '@/lib/core/model/variables'
import { ROLLOUT } from '@/lib/core/model/workload-kinds'

// Trimtab stores no env value. Kubernetes does, in a workload's revisions.

export type Env = NonNullable<Container['env']>
export type ShownField = ReviewStep['fields'][number]

export interface PastWrite {
  fields: ShownField[]
  writtenAt: string
  /** The revision that the write replaced, where that is known. */
  revision?: number
}

/** How soon after a write its controller makes the revision, allowing for two clocks. */
const NEAR_MS = 30_000

export function keepsRevisions(object: { apiVersion: string; kind: string }): boolean {
  return isKind(object, DEPLOYMENT, STATEFUL_SET, DAEMON_SET, ROLLOUT)
}

/** Undefined if its controller has not seen this generation, and so may have a revision still to make. */
export function revisionAt(object: KubeObject, generation = object.metadata.generation): number | undefined {
  const { annotations = {} } = object.metadata
  const revision = annotations['deployment.kubernetes.io/revision'] ?? annotations['rollout.argoproj.io/revision']
  return revision && Number(valueAt(object, '/status/observedGeneration')) === generation ? Number(revision) : undefined
}

function envAt(template: PodTemplate, path: string): Env {
  return (valueAt({ spec: { template } }, envListPath(path)!) ?? []) as Env
}

/** Each `env` list that a write changed, before and after, from the two revisions that differ in just that way. */
export function readEnvAround(
  facts: Facts,
  object: KubeObject,
  { fields, writtenAt, revision }: PastWrite,
): (ShownField & { before: Env; after: Env })[] {
  const changed = fields.filter(({ path, variables }) => variables && envListPath(path))
  if (changed.length === 0) return []
  const all = keepsRevisions(object)
    ? required(readRevisions(facts, object as Workload), `the revisions of ${nameOf(object)}`)
    : []
  const numbered = new Map(all.flatMap((one) => [one.revision, ...one.formerly].map((number) => [number, one])))
  const pairs = [...numbered].flatMap(([number, next]) => {
    const previous = numbered.get(number - 1)
    const near =
      number === Math.min(next.revision, ...next.formerly) &&
      Math.abs(Date.parse(next.createdAt ?? '') - Date.parse(writtenAt)) < NEAR_MS
    if (!previous || !(revision === undefined ? near : number === revision + 1)) return []
    const lists = changed.map((field) => ({
      ...field,
      path: envListPath(field.path)!,
      before: envAt(previous.template, field.path),
      after: envAt(next.template, field.path),
    }))
    const fits = lists.every(({ before, after, variables = [] }) => {
      const found = compareVariables(before, after)
      return variables.every((one) => found.some((other) => dequal(one, other)))
    })
    return fits ? [lists] : []
  })
  if (pairs.length === 1) return pairs[0]!
  const why =
    pairs.length > 1 ? 'several of its revisions could be the one' : 'Kubernetes keeps no revision of it from that time'
  throw new Problem(409, 'values-gone', `Trimtab stores no env value of ${nameOf(object)}, and ${why}.`)
}
