import { z } from 'zod'
import { consentFields, type IntentDefinition } from '@/lib/core/model/intent'
import { isKind, SERVICE } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf } from '@/lib/core/model/objects'
import { consent } from '@/lib/core/model/plan'
import { pointer, valueAt } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { redact } from '@/lib/core/model/redact'
import { readTarget, targetSchema } from '@/lib/core/model/target'
import { capitalised, listed } from '@/lib/core/model/words'
import { GUARD } from './carried-metadata'
import { isEntryPoint } from './entry-points'

const ANNOTATIONS = '/metadata/annotations'
const KEY = /^([a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?\/)?[a-z0-9]([-\w.]{0,61}[a-z0-9])?$/i
/** Later changes rest on these, and kubectl's copy of a Route repeats its key. */
const RESERVED = /^(trimtab\.dev\/|kubectl\.kubernetes\.io\/last-applied-configuration$)/

/** Those that a person may edit. */
export function listAnnotations({ kind, metadata }: KubeObject): Record<string, string> {
  const own = Object.entries(metadata.annotations ?? {}).filter(([key]) => !RESERVED.test(key))
  return redact(kind, Object.fromEntries(own), ANNOTATIONS)
}

const valueSchema = z
  .union([z.string().max(65_536), z.number(), z.boolean()], 'A value is text of up to 64 KiB.')
  .transform(String)

const schema = z.strictObject({
  type: z.literal('annotate'),
  target: targetSchema.describe('A Service or an entry point.'),
  annotations: z
    .record(z.string(), valueSchema.nullable(), 'Give a map of names to text.')
    .superRefine((annotations, context) => {
      const keys = Object.keys(annotations)
      const message =
        (keys.length === 0 || keys.length > 100 ? 'Give from 1 to 100 annotations.' : undefined) ??
        (keys.some((key) => !KEY.test(key)) ? 'A name is like example.com/timeout, with no spaces.' : undefined) ??
        (keys.some((key) => RESERVED.test(key))
          ? 'Trimtab’s and kubectl’s own annotations cannot be edited.'
          : undefined)
      if (message) context.addIssue({ code: 'custom', message })
    })
    .describe('To set; null removes one, and the others stay.'),
  ...consentFields,
})

export const annotate = {
  schema,
  plan({ target, annotations }, facts) {
    const object = readTarget(facts, target)
    if (!isEntryPoint(object) && !isKind(object, SERVICE))
      throw new Problem(400, 'bad-input', `target: ${nameOf(object)} is no Service or entry point.`, {
        field: 'target',
      })
    const keys = Object.keys(annotations)
    const guards = keys.filter((key) => {
      const was = valueAt(object, ANNOTATIONS + pointer(key))
      return GUARD.test(key) && was !== undefined && was !== annotations[key]
    })
    const phrases = (['set', 'remove'] as const).flatMap((verb) => {
      const names = keys.filter((key) => (annotations[key] === null) === (verb === 'remove'))
      return names.length > 0 ? `${verb} ${listed(names)}` : []
    })
    const edits = Object.fromEntries(keys.map((key) => [ANNOTATIONS + pointer(key), annotations[key] ?? undefined]))
    return {
      summary: `${capitalised(listed(phrases))} on ${nameOf(object)}.`,
      subject: object,
      steps: [{ verb: 'patch', object, edits }],
      warnings:
        guards.length > 0
          ? [
              consent(
                'loses-access-control',
                `Access is restricted by ${listed(guards)}, so this may let more people in.`,
              ),
            ]
          : [],
      effects: ['The cluster does not check annotations, and a controller ignores one that it does not know.'],
      expect: [],
      undo: { by: 'inverse' },
    }
  },
  redact: (intent) => ({ ...intent, annotations: redact('', intent.annotations, ANNOTATIONS) }),
} satisfies IntentDefinition<z.infer<typeof schema>>
