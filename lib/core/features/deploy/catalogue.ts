import type { Facts } from '@/lib/core/model/facts'
import { qualifiedName } from '@/lib/core/model/kinds'
import { Problem } from '@/lib/core/model/problem'
import { listed } from '@/lib/core/model/words'
import type { Catalogue, Listing, Template } from './template'

/** The templates whose kinds this cluster serves. */
export function readCatalogue(facts: Facts): Catalogue {
  const { templates, faults } = facts.templates()
  return { templates: templates.filter(({ kinds }) => kinds.every((kind) => facts.resource(kind))), faults }
}

export function toListing({ name, title, description, schema }: Template): Listing {
  return { name, title, description, schema }
}

export function findTemplate(facts: Facts, name: string): Template {
  const template = facts.templates().templates.find((other) => other.name === name)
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
