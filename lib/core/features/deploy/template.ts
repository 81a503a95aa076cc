import type { Facts } from '@/lib/core/model/facts'
import { type Kind, qualifiedName } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, refOf } from '@/lib/core/model/objects'
import type { Blocker, Check, Warning } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { listed } from '@/lib/core/model/words'

export const FORMATS = ['image', 'cpu', 'memory', 'hostname', 'path', 'password'] as const

/** One value of a template, in the part of JSON Schema that a form can be made from. An object is a map of text. */
export interface Property {
  type: 'string' | 'integer' | 'number' | 'boolean' | 'object' | 'array'
  title?: string
  description?: string
  default?: unknown
  enum?: string[]
  format?: (typeof FORMATS)[number]
  pattern?: string
  maxLength?: number
  minimum?: number
  maximum?: number
  additionalProperties?: { type: 'string' }
  items?: { type: 'string' }
  /** The items are names: they are trimmed, and each counts once. */
  uniqueItems?: boolean
  /** What a map or a text holds, where `format` has no word for it. A plain map holds variables. */
  'x-holds'?: 'secrets' | 'secret-keys' | 'files' | 'mount-path' | 'name'
  /** Fields with the same group share a heading. */
  'x-group'?: string
}

export interface ValuesSchema {
  type: 'object'
  properties: Record<string, Property>
  required: string[]
}

export type Values = Record<string, unknown>

export interface Order {
  namespace: string
  name: string
  values: Values
}

/** What the catalogue shows of a template. */
export interface Listing {
  name: string
  title: string
  description: string
  schema: ValuesSchema
  /** Its `namespace` is the one to create, and it takes no `name`. */
  makesNamespace?: boolean
}

export interface Template extends Listing {
  /** The kinds that it always makes. It is offered only where the cluster serves them all. */
  kinds: Kind[]
  /** The objects, in the order to create them. `order.values` have passed the schema. */
  render(
    order: Order,
    facts: Facts,
  ): { objects: KubeObject[]; warnings?: Warning[]; effects?: string[]; expect?: Check[] }
}

export interface Catalogue {
  templates: Template[]
  /** Each names a file that could not be used, and the cause. */
  faults: string[]
}

export function isSecret({ type, format }: Property): boolean {
  return type === 'object' || format === 'password'
}

declare module '@/lib/core/model/facts' {
  interface Facts {
    /** The built-in templates, then those that the platform team has added. */
    templates(): Catalogue
  }
}

export function operatorResource(facts: Facts, kind: Kind, { namespace, name }: Order, spec: object): KubeObject {
  return { apiVersion: facts.resource(kind)!.apiVersion, kind: kind.kind, metadata: { name, namespace }, spec }
}

export function operatorReports(object: KubeObject, status: object, blocker: Blocker): Check {
  const waiting = `Waiting for the operator to set up ${nameOf(object)}. It must be watching this namespace.`
  return { type: 'holds', object: refOf(object), holds: { status }, waiting, blocked: [blocker] }
}

/** The templates whose kinds this cluster serves. */
export function readCatalogue(facts: Facts): Catalogue {
  const { templates, faults } = facts.templates()
  return {
    templates: [...new Map(templates.map((one) => [one.name, one])).values()].filter(({ kinds }) =>
      kinds.every((kind) => facts.resource(kind)),
    ),
    faults,
  }
}

export function toListing({ name, title, description, schema, makesNamespace }: Template): Listing {
  return { name, title, description, schema, ...(makesNamespace && { makesNamespace }) }
}

export function findTemplate(facts: Facts, name: string): Template {
  const template = facts.templates().templates.findLast((other) => other.name === name)
  const field = 'template'
  if (!template) {
    const choices = listed(
      readCatalogue(facts).templates.map((other) => other.name),
      'disjunction',
    )
    throw new Problem(404, 'no-such-template', `There is no template "${name}". Choose ${choices}.`, { field })
  }
  const absent = template.kinds.find((kind) => !facts.resource(kind))
  if (!absent) return template
  const message = `${template.title} needs ${qualifiedName(absent)}, which this cluster does not serve. Install its operator first.`
  throw new Problem(409, 'not-served', message, { field })
}
