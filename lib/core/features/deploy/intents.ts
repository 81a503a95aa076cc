import { z } from 'zod'
import { consentFields, type DefinitionFor, type IntentDefinition } from '@/lib/core/model/intent'
import { isRecord } from '@/lib/core/model/pointer'
import { HIDDEN } from '@/lib/core/model/redact'
import { namespaceSchema, readTarget, targetSchema } from '@/lib/core/model/target'
import { planDeploy } from './plan-deploy'
import { planRemove } from './plan-remove'
import { undoTeam } from './team'
import { isSecret, type Template } from './template'

const NAME_RULE = 'An app’s name is up to 52 letters, digits and inner hyphens, and starts with a letter.'

const deploySchema = z.strictObject({
  type: z.literal('deploy'),
  namespace: namespaceSchema,
  template: z.string('Name a template.').trim().toLowerCase().max(63),
  // A Service's name starts with a letter, and a StatefulSet cannot label its pods past 52 characters.
  name: z
    .string(NAME_RULE)
    .trim()
    .toLowerCase()
    .regex(/^[a-z]([-a-z0-9]{0,50}[a-z0-9])?$/, NAME_RULE)
    .optional()
    .describe('Needed by every template but `team`.'),
  values: z.record(z.string(), z.unknown()).default({}).describe('As the template’s schema describes them.'),
  ...consentFields,
})

function hide(value: unknown): unknown {
  return isRecord(value) ? Object.fromEntries(Object.keys(value).map((name) => [name, HIDDEN])) : HIDDEN
}

export function deployIntent(builtIn: Template[]): DefinitionFor<typeof deploySchema> {
  return {
    schema: deploySchema,
    plan: ({ template, namespace, name, values }, facts) => planDeploy(facts, template, { namespace, name, values }),
    undo: undoTeam,
    // A team's own template can put any value in env, so all of its values are hidden. The steps show the harmless ones.
    redact(intent) {
      const properties = builtIn.find(({ name }) => name === intent.template)?.schema.properties ?? {}
      const shown = (key: string): boolean => Object.hasOwn(properties, key) && !isSecret(properties[key]!)
      const values = Object.entries(intent.values).map(([key, value]) => [key, shown(key) ? value : hide(value)])
      return { ...intent, values: Object.fromEntries(values) }
    },
  }
}

const removeSchema = z.strictObject({
  type: z.literal('remove'),
  target: targetSchema,
  deleteVolumes: z
    .boolean('Give true or false.')
    .optional()
    .describe('Delete its data volumes too. By default they are kept.'),
  ...consentFields,
})

export const remove = {
  schema: removeSchema,
  plan: ({ target, deleteVolumes = false }, facts) => planRemove(facts, readTarget(facts, target), deleteVolumes),
} satisfies IntentDefinition<z.infer<typeof removeSchema>>
