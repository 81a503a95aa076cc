import { type Facts, ifReadable } from './facts'
import { isKind, type Kind, type Resource } from './kinds'
import type { KubeObject } from './objects'
import { pointer, valueAt } from './pointer'

export interface Schema {
  type?: string
  description?: string
  properties?: Record<string, Schema>
  additionalProperties?: Schema | boolean
  items?: Schema
  enum?: unknown[]
  'x-kubernetes-preserve-unknown-fields'?: boolean
  'x-kubernetes-group-version-kind'?: Kind[]
}

interface Version {
  name: string
  schema?: { openAPIV3Schema?: Schema }
  subresources?: { scale?: { specReplicasPath: string } }
}

export const CRD: Kind<KubeObject<{ versions: Version[] }>> = {
  group: 'apiextensions.k8s.io',
  kind: 'CustomResourceDefinition',
}

export function readVersion(facts: Facts, { plural, group, apiVersion }: Resource): Version | undefined {
  const crd = ifReadable(facts.get(CRD, '', `${plural}.${group}`))
  return crd?.spec?.versions.find(({ name }) => `${group}/${name}` === apiVersion)
}

/** From the OpenAPI document, which anyone may read; before Kubernetes 1.24, from the CRD. */
export function readSchema(facts: Facts, resource: Resource): Schema | undefined {
  const index = ifReadable(facts.path<unknown>('/openapi/v3'))
  const url = valueAt(index, pointer('paths', `apis/${resource.apiVersion}`, 'serverRelativeURL'))
  const document = typeof url === 'string' ? ifReadable(facts.path<unknown>(url)) : undefined
  const schemas = Object.values((valueAt(document, '/components/schemas') ?? {}) as Record<string, Schema>)
  const published = schemas.find((one) => one['x-kubernetes-group-version-kind']?.some((of) => isKind(resource, of)))
  return published ?? readVersion(facts, resource)?.schema?.openAPIV3Schema
}
