import { mergePatch } from '@/lib/core/model/fields'
import { kindOf } from '@/lib/core/model/kinds'
import { type KubeObject, type ObjectRef, refOf } from '@/lib/core/model/objects'
import type { PatchStep, WriteStep } from '@/lib/core/model/plan'
import { withValues } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { asObject, type Scale } from '@/lib/core/model/scale-subresource'
import type { Caller } from '@/lib/engine/caller'
import { discover, findResource, resourcePath } from '@/lib/engine/readers/kube/discovery'
import { getObject } from '@/lib/engine/readers/kube/read-facts'
import { httpStatusOf, request } from '@/lib/engine/readers/kube/request'
import type { KubeCall } from '@/lib/engine/readers/kube/send'

export interface Sent {
  /** The object as the server holds it, or would. Not so for a delete. */
  reply: KubeObject
  warnings: string[]
}

async function pathFor(caller: Caller, ref: ObjectRef, name?: string, subresource?: string): Promise<string> {
  const resource = findResource((await discover(caller)).resources, kindOf(ref))
  if (!resource) throw new Problem(409, 'not-served', `This cluster does not serve ${ref.kind} (${ref.apiVersion}).`)
  return resourcePath({ ...resource, apiVersion: ref.apiVersion }, ref.namespace, name, subresource)
}

/** The object as it is now; undefined if there is none. */
export async function reread(
  caller: Caller,
  ref: ObjectRef,
  subresource?: PatchStep['subresource'],
): Promise<KubeObject | undefined> {
  try {
    const object = await getObject(caller, await pathFor(caller, ref, ref.name, subresource), subresource)
    return subresource === 'scale' ? asObject(object as Scale, ref) : object
  } catch (error) {
    if (httpStatusOf(error) !== 404) throw error
    return undefined
  }
}

async function callFor(caller: Caller, step: WriteStep, dry: boolean): Promise<KubeCall> {
  const ref = refOf(step.object)
  const { uid, resourceVersion } = step.object.metadata
  const query = { fieldManager: 'trimtab', dryRun: dry ? 'All' : undefined }
  if (step.verb === 'create') return { method: 'POST', path: await pathFor(caller, ref), query, body: step.object }
  if (step.verb === 'delete') {
    // A DELETE's body replaces its query, so a dry run that is named only there would really delete.
    const options = { preconditions: { uid }, propagationPolicy: 'Background', dryRun: dry ? ['All'] : undefined }
    const body = { apiVersion: 'v1', kind: 'DeleteOptions', ...options }
    return { method: 'DELETE', path: await pathFor(caller, ref, ref.name), body }
  }
  const patch = mergePatch(step.object, withValues(step.object, step.edits))
  const body = withValues(patch, {
    '/metadata/uid': uid,
    '/metadata/resourceVersion': dry ? undefined : resourceVersion,
  })
  return { method: 'PATCH', path: await pathFor(caller, ref, ref.name, step.subresource), query, body }
}

/** One attempt. A real patch holds only for the version of the object that the step was made from. */
export async function sendStep(caller: Caller, step: WriteStep, mode: 'dry' | 'real'): Promise<Sent> {
  const { body, warnings } = await request<KubeObject>(caller, await callFor(caller, step, mode === 'dry'))
  return {
    reply: step.verb === 'patch' && step.subresource === 'scale' ? asObject(body as Scale, step.object) : body,
    warnings,
  }
}
