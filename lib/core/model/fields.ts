import { dequal } from 'dequal'
import { type Access, kindOf } from './kinds'
import type { KubeObject } from './objects'
import type { PatchStep, Step, WriteStep } from './plan'
import { isRecord, pointer, pointerKeys, valueAt } from './pointer'

export const RESTARTED_AT = pointer('spec', 'template', 'metadata', 'annotations', 'kubectl.kubernetes.io/restartedAt')

/** An Argo Rollout's. */
export const RESTART_AT = '/spec/restartAt'

export const LAST_APPLIED = pointer('metadata', 'annotations', 'kubectl.kubernetes.io/last-applied-configuration')

export interface Field {
  path: string
  before?: unknown
  after?: unknown
}

/** Fields that no manifest in Git would hold, so no owner minds them. */
export function isBookkeeping({ path }: Field): boolean {
  return (
    path === RESTARTED_AT ||
    path === RESTART_AT ||
    path.startsWith('/status/') ||
    path === LAST_APPLIED ||
    path.startsWith(pointer('metadata', 'annotations', 'trimtab.dev/'))
  )
}

/** An object as it could be created again: without status, and without what the server assigns. */
export function toManifest({ status, metadata, ...rest }: KubeObject): KubeObject {
  const { name, namespace, labels, annotations, ownerReferences } = metadata
  const { apiVersion, kind, ...content } = rest
  return JSON.parse(
    JSON.stringify({
      apiVersion,
      kind,
      metadata: { name, namespace, labels, annotations, ownerReferences },
      ...content,
    }),
  )
}

function contentFields(object: KubeObject): [string, unknown][] {
  const { apiVersion, kind, metadata, ...content } = toManifest(object)
  const marks = Object.entries({ labels: metadata.labels, annotations: metadata.annotations })
  return [
    ...marks.map(([key, value]): [string, unknown] => [pointer('metadata', key), value]),
    ...Object.entries(content).map(([key, value]): [string, unknown] => [pointer(key), value]),
  ].filter(([, value]) => value !== undefined)
}

/** Each field that a step changes, secrets included. */
export function changedFields(step: WriteStep): Field[] {
  if (step.verb === 'create') return contentFields(step.object).map(([path, after]) => ({ path, after }))
  if (step.verb === 'delete') return contentFields(step.object).map(([path, before]) => ({ path, before }))
  return Object.entries(step.edits)
    .map(([path, after]) => ({ path, before: valueAt(step.object, path), after: asJson(after) }))
    .filter(({ before, after }) => !dequal(before, after))
}

function asJson(value: unknown): unknown {
  return value === undefined || value === null ? undefined : JSON.parse(JSON.stringify(value))
}

/** Drops the edits, and then the patches, that change nothing. */
export function withoutIdleSteps(steps: Step[]): Step[] {
  const kept = steps.flatMap((step): Step[] => {
    if (step.verb !== 'patch') return [step]
    const fields = changedFields(step)
    return fields.length > 0
      ? [{ ...step, edits: Object.fromEntries(fields.map(({ path, after }) => [path, after])) }]
      : []
  })
  return kept.some(isWrite) ? kept : []
}

export function isWrite(step: Step): step is WriteStep {
  return step.verb !== 'wait'
}

export function requiredPermission(step: WriteStep): Access {
  const { namespace, name } = step.object.metadata
  const subresource = step.verb === 'patch' ? step.subresource : undefined
  // RBAC cannot restrict a create by name.
  return {
    verb: step.verb,
    kind: kindOf(step.object),
    namespace,
    name: step.verb === 'create' ? undefined : name,
    subresource,
  }
}

/** The JSON merge patch (RFC 7386) that turns one value into the other. */
export function mergePatch(before: unknown, after: unknown): unknown {
  if (!isRecord(before) || !isRecord(after)) return after ?? null
  const keys = Object.keys({ ...before, ...after }).filter((key) => !dequal(before[key], after[key]))
  return Object.fromEntries(keys.map((key) => [key, mergePatch(before[key], after[key])]))
}

/** A path up to its first list. A merge patch replaces a list whole, so that much is really written. */
export function writtenPath(object: KubeObject, path: string): string {
  return parentPaths(path).find((parent) => Array.isArray(valueAt(object, parent))) ?? path
}

/** The outermost maps that a patch has to make on its way to its fields. */
export function madeParents({ object, edits }: PatchStep): string[] {
  const paths = Object.keys(edits).filter((path) => !path.startsWith('/metadata'))
  const made = paths.flatMap((path) => parentPaths(path).find((parent) => valueAt(object, parent) === undefined) ?? [])
  return [...new Set(made)]
}

function parentPaths(path: string): string[] {
  const keys = pointerKeys(path)
  return keys.slice(0, -1).map((_, index) => pointer(...keys.slice(0, index + 1)))
}
