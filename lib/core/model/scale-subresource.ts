import { type Facts, ifReadable } from './facts'
import { kindOf } from './kinds'
import type { KubeObject, ObjectRef } from './objects'

export type Scale = KubeObject<{ replicas?: number }, { replicas?: number }>

/** A Scale dressed as its object. At 0 the server leaves the count out. */
export function asObject(scale: Scale, { apiVersion, kind }: Pick<ObjectRef, 'apiVersion' | 'kind'>): Scale {
  return { ...scale, apiVersion, kind, spec: { replicas: scale.spec?.replicas ?? 0 } }
}

/** What someone who may use only `/scale` can know of an object. */
export function readScale(facts: Facts, ref: ObjectRef): Scale | undefined {
  const scale = ifReadable(facts.get<Scale>(kindOf(ref), ref.namespace, ref.name, 'scale'))
  return scale && asObject(scale, ref)
}
