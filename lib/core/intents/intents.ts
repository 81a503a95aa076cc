import { z } from 'zod'
import { autoscale } from './autoscale'
import { configure } from './configure'
import { consentFields, type IntentDefinition } from './definition'
import { deletePod } from './delete-pod'
import { deploy } from './deploy'
import { entryPoint } from './entry-point'
import { remove } from './remove'
import { restart } from './restart'
import { scale } from './scale'
import { serviceType } from './service-type'
import { start } from './start'
import { stop } from './stop'

const DEFINITIONS = {
  scale,
  stop,
  start,
  restart,
  autoscale,
  'delete-pod': deletePod,
  'service-type': serviceType,
  'entry-point': entryPoint,
  configure,
  deploy,
  remove,
}

/** Undo has no definition of its own: it is planned from the record of the change that it takes back. */
const undoSchema = z.strictObject({ type: z.literal('undo'), change: z.string().trim().max(100), ...consentFields })

type Schema = (typeof DEFINITIONS)[keyof typeof DEFINITIONS]['schema']

export const intentSchema = z.discriminatedUnion(
  'type',
  [undoSchema, ...(Object.values(DEFINITIONS).map(({ schema }) => schema) as Schema[])],
  { error: `An intent is an object whose type is one of: ${[...Object.keys(DEFINITIONS), 'undo'].join(', ')}.` },
)

export type Intent = z.output<typeof intentSchema>
/** An intent as a page writes it, before defaults. */
export type IntentInput = z.input<typeof intentSchema>
export type PlannedIntent = Exclude<Intent, { type: 'undo' }>

export function definitionOf(type: PlannedIntent['type']): IntentDefinition<PlannedIntent> {
  return DEFINITIONS[type] as IntentDefinition<PlannedIntent>
}

/** The intent as others may see it. */
export function redactIntent(intent: Intent): Intent {
  return intent.type === 'undo' ? intent : (definitionOf(intent.type).redact?.(intent) ?? intent)
}
