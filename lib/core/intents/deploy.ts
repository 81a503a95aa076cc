import { z } from 'zod'
import { HIDDEN } from '@/lib/core/changes/redact'
import { builtInTemplates } from '@/lib/core/deploy/catalogue'
import { planDeploy } from '@/lib/core/deploy/plan-deploy'
import { isSecret } from '@/lib/core/deploy/template'
import { isRecord } from '@/lib/core/kube/pointer'
import { consentFields, type IntentDefinition } from './definition'
import { namespaceSchema } from './target'

const NAME_RULE = 'An app’s name is up to 52 letters, digits and inner hyphens, and starts with a letter.'

const schema = z.strictObject({
  type: z.literal('deploy'),
  namespace: namespaceSchema,
  template: z.string('Name a template.').trim().toLowerCase().max(63),
  // A Service's name starts with a letter, and a StatefulSet cannot label its pods past 52 characters.
  name: z
    .string(NAME_RULE)
    .trim()
    .toLowerCase()
    .regex(/^[a-z]([-a-z0-9]{0,50}[a-z0-9])?$/, NAME_RULE),
  values: z.record(z.string(), z.unknown()).default({}).describe('As the template’s schema describes them.'),
  ...consentFields,
})

function hide(value: unknown): unknown {
  return isRecord(value) ? Object.fromEntries(Object.keys(value).map((name) => [name, HIDDEN])) : HIDDEN
}

export const deploy = {
  schema,
  plan: ({ template, namespace, name, values }, facts) => planDeploy(facts, template, { namespace, name, values }),
  // A team's own template can put any value in env, so all of its values are hidden. The steps show the harmless ones.
  redact(intent) {
    const properties = builtInTemplates().find(({ name }) => name === intent.template)?.schema.properties ?? {}
    const shown = (key: string): boolean => Object.hasOwn(properties, key) && !isSecret(properties[key]!)
    const values = Object.entries(intent.values).map(([key, value]) => [key, shown(key) ? value : hide(value)])
    return { ...intent, values: Object.fromEntries(values) }
  },
} satisfies IntentDefinition<z.infer<typeof schema>>
