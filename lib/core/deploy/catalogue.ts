import type { Facts } from '@/lib/core/kube/facts'
import { qualifiedName } from '@/lib/core/kube/kinds'
import { Problem } from '@/lib/core/problem'
import { listed } from '@/lib/core/words'
import { webApp, worker } from './container-apps'
import { awxApp, noobaaApp } from './operator-apps'
import type { Catalogue, Listing, Template } from './template'

export function builtInTemplates(): Template[] {
  return [webApp, worker, awxApp, noobaaApp]
}

function allTemplates(facts: Facts): Catalogue {
  const { templates = [], faults = [] } = facts.ownTemplates?.() ?? {}
  return { templates: [...builtInTemplates(), ...templates], faults }
}

/** The templates whose kinds this cluster serves. */
export function catalogueOf(facts: Facts): Catalogue {
  const { templates, faults } = allTemplates(facts)
  return { templates: templates.filter(({ kinds }) => kinds.every((kind) => facts.resource(kind))), faults }
}

export function listingOf({ name, title, description, schema }: Template): Listing {
  return { name, title, description, schema }
}

export function findTemplate(facts: Facts, name: string): Template {
  const template = allTemplates(facts).templates.find((other) => other.name === name)
  const field = 'template'
  if (!template) {
    const choices = listed(
      catalogueOf(facts).templates.map((other) => other.name),
      'disjunction',
    )
    throw new Problem(404, 'no-such-template', `There is no template "${name}". Choose ${choices}.`, { field })
  }
  const absent = template.kinds.find((kind) => !facts.resource(kind))
  if (!absent) return template
  const message = `${template.title} needs ${qualifiedName(absent)}, which this cluster does not serve. Install its operator first.`
  throw new Problem(409, 'not-served', message, { field })
}
