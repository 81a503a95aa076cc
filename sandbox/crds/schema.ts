import type { Manifest, Type } from '@/sandbox/kube/api'

export type Schema = Record<string, unknown>

export const text: Schema = { type: 'string' }
export const integer: Schema = { type: 'integer' }
export const flag: Schema = { type: 'boolean' }
export const port: Schema = { type: 'integer', minimum: 1, maximum: 65535 }
export const textMap: Schema = { type: 'object', additionalProperties: text }
/** An object whose fields are all kept. */
export const anything: Schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true }

/** An object whose other fields are pruned. */
export function fields(properties: Record<string, Schema>, ...required: string[]): Schema {
  return { type: 'object', properties, ...(required.length > 0 && { required }) }
}

export function listOf(items: Schema): Schema {
  return { type: 'array', items }
}

export function oneOf(...values: string[]): Schema {
  return { type: 'string', enum: values }
}

export function defaulted(schema: Schema, value: unknown): Schema {
  return { ...schema, default: value }
}

export function each(schema: Schema, ...names: string[]): Record<string, Schema> {
  return Object.fromEntries(names.map((name) => [name, schema]))
}

interface Definition {
  plural: string
  spec: Schema
  status?: Schema
  scope?: 'Cluster'
  /** The field of the spec and of the status that `/scale` stands for. */
  scale?: string
  /** Fields beside the spec, of a kind whose status is no subresource. */
  plain?: Record<string, Schema>
  /** Where the status has the count under another name, or the pods' selector. */
  scalePaths?: { statusReplicasPath: string; labelSelectorPath: string }
}

export function crd({ apiVersion, kind }: Type, definition: Definition): Manifest {
  const { plural, spec, status = anything, scope = 'Namespaced', scale, plain } = definition
  const [group, name] = apiVersion.split('/') as [string, string]
  const annotations = group.endsWith('.k8s.io') ? { 'api-approved.kubernetes.io': 'unapproved, a stand-in' } : undefined
  const paths = scale && {
    specReplicasPath: `.spec.${scale}`,
    statusReplicasPath: `.status.${scale}`,
    ...definition.scalePaths,
  }
  const schema = { openAPIV3Schema: fields({ spec, status, ...plain }) }
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, annotations },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: [
        { name, served: true, storage: true, subresources: { status: plain ? undefined : {}, scale: paths }, schema },
      ],
    },
  }
}
