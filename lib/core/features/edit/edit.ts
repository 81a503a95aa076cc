import { dequal } from 'dequal'
import { z } from 'zod'
import type { Facts } from '@/lib/core/model/facts'
import { badFile } from '@/lib/core/model/files'
import { consentFields, type IntentDefinition } from '@/lib/core/model/intent'
import { isKind, POD, SECRET } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf } from '@/lib/core/model/objects'
import type { Edits, Plan } from '@/lib/core/model/plan'
import { dotted, isRecord, pointer, pointerKeys, valueAt, withValues } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { hasHidden, HIDDEN } from '@/lib/core/model/redact'
import { readTarget, targetSchema } from '@/lib/core/model/target'
import { listed } from '@/lib/core/model/words'
import { parseDocuments, type YamlDocument } from '@/lib/core/model/yaml'
import { contentEdits, shownContent, withoutDefaultRemovals, writtenContent } from './content'
import { findFieldManagers } from './field-managers'
import { isSamePlace, nameFields, planEdits } from './plan-edits'
import { undoByRevert } from './revert'

/** A record holds the text several times over, and must fit in a ConfigMap. */
export const MAX_YAML = 120_000

const yamlSchema = z
  .string('Give the object as YAML.')
  .max(MAX_YAML, 'The YAML is over the limit of 120,000 characters.')

const schema = z.strictObject({
  type: z.literal('edit'),
  target: targetSchema,
  yaml: yamlSchema.describe('The whole object as it should be.'),
  base: yamlSchema.optional().describe('The text that you began with. Only what differs from it is written.'),
  restart: z.boolean().optional().describe('For a ConfigMap or Secret: restart the apps that read what changes.'),
  restartedAt: z.iso.datetime().optional().describe('Names that restart. Default: now.'),
  autoscaler: z.enum(['pin', 'min']).optional().describe('For a count under an autoscaler, as in `scale`.'),
  ...consentFields,
})

type Edit = z.infer<typeof schema>

const SERVERS_OWN = ['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'managedFields', 'selfLink']

/** Why this object cannot be edited at all, if so. */
export function whyNotEditable(object: KubeObject): string | undefined {
  if (isKind(object, POD)) return 'A pod is replaced, not edited. Edit its workload.'
  return object.metadata.namespace ? undefined : `${nameOf(object)} is in no namespace, and Trimtab edits only what is.`
}

function checkIdentity(live: KubeObject, { value, lineOf }: YamlDocument): void {
  const fault = (path: string, message: string): Problem => badFile(lineOf(pointerKeys(path)), message, 'yaml')
  for (const path of ['/kind', '/apiVersion', '/metadata/name', '/metadata/namespace']) {
    const [given, wanted] = [valueAt(value, path), valueAt(live, path)]
    if (given !== wanted && (given !== undefined || path !== '/metadata/namespace'))
      throw fault(path, `${dotted(path)} must be ${wanted}, as it is in ${nameOf(live)}.`)
  }
  for (const [key, given] of Object.entries((value as KubeObject).metadata)) {
    const path = pointer('metadata', key)
    if (['labels', 'annotations'].includes(key)) {
      if (given !== null && !isRecord(given)) throw fault(path, `${dotted(path)} must be a map of names to text.`)
    } else if (!SERVERS_OWN.includes(key) && !dequal(given ?? undefined, valueAt(live, path)))
      throw fault(path, `${dotted(path)} cannot be edited. Of the metadata, only labels and annotations can.`)
  }
  const uid = valueAt(value, '/metadata/uid')
  if (uid && uid !== live.metadata.uid)
    throw new Problem(409, 'object-replaced', `${nameOf(live)} was deleted and made again since this YAML was read.`)
}

function encodeBase64(text: string): string {
  return btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(''))
}

function parseObject(live: KubeObject, text: string): KubeObject {
  const [document, second] = parseDocuments(text)
  if (!document || !isRecord(document.value)) throw badFile(undefined, `Give the whole of ${nameOf(live)}.`, 'yaml')
  if (second) throw badFile(second.lineOf([]), 'A second object starts here. Edit one at a time.', 'yaml')
  checkIdentity(live, document)
  const object = withValues(document.value, { '/metadata/namespace': live.metadata.namespace })
  const plain = isKind(live, SECRET) && isRecord(object.stringData) ? Object.entries(object.stringData) : []
  const encoded = plain.map(([key, value]) => {
    if (typeof value === 'string') return [pointer('data', key), encodeBase64(value)]
    throw badFile(document.lineOf(['stringData', key]), `The value of ${key} must be text. Put it in quotes.`, 'yaml')
  })
  const folded = isKind(live, SECRET) ? { '/stringData': undefined, ...Object.fromEntries(encoded) } : {}
  return withValues(object, folded) as unknown as KubeObject
}

function conflict(live: KubeObject, paths: string[]): Problem {
  const managers = new Set(paths.flatMap((path) => findFieldManagers(live, path)[0]?.manager ?? []))
  const who = managers.size > 0 ? listed([...managers].map((name) => `"${name}"`)) : 'Someone'
  const what = paths.length > 0 ? `${listed(paths.map(dotted))} of ${nameOf(live)}` : nameOf(live)
  return new Problem(
    409,
    'edit-conflict',
    `${who} changed ${what} since this YAML was read. Read it again, and redo the edit.`,
  )
}

/** With no base, only the versions in the text can tell. A status moves `resourceVersion`, but not `generation`. */
function isOutdated({ metadata: given }: KubeObject, { metadata: live }: KubeObject, edits: Edits): boolean {
  if (!given.resourceVersion || String(given.resourceVersion) === live.resourceVersion) return false
  const sameSpec = live.generation !== undefined && given.generation === live.generation
  return !sameSpec || Object.keys(edits).some((path) => path.startsWith('/metadata'))
}

function findEdits(live: KubeObject, { yaml, base }: Edit): Edits {
  const [given, shown] = [parseObject(live, yaml), shownContent(live)]
  const from = base === undefined ? shown : writtenContent(parseObject(live, base))
  const asked = Object.entries(withoutDefaultRemovals(from, contentEdits(from, writtenContent(given))))
  const open = asked.filter(([path, value]) => !dequal(value, valueAt(live, path)) || !isSamePlace(from, shown, path))
  const [placeholder] = open.find(([, value]) => hasHidden(value)) ?? []
  if (placeholder)
    throw badFile(
      undefined,
      `${dotted(placeholder)} is ${HIDDEN}, which stands for a value that it does not have. Give one.`,
      'yaml',
    )
  const paths = open.map(([path]) => path)
  const moved = paths.filter(
    (path) => !dequal(valueAt(from, path), valueAt(shown, path)) || !isSamePlace(from, shown, path),
  )
  if (moved.length > 0) throw conflict(live, moved)
  const edits = Object.fromEntries(open)
  if (base === undefined && open.length > 0 && isOutdated(given, live, edits)) throw conflict(live, [])
  return edits
}

function plan(intent: Edit, facts: Facts): Plan {
  const live = readTarget(facts, intent.target)
  const why = whyNotEditable(live)
  if (why) throw new Problem(409, 'not-editable', why)
  const edits = findEdits(live, intent)
  const paths = Object.keys(edits)
  const restartAt = intent.restart ? (intent.restartedAt ?? new Date(facts.now).toISOString()) : undefined
  return {
    summary: paths.length > 0 ? `Edit ${nameFields(paths)} of ${nameOf(live)}.` : `Leave ${nameOf(live)} as it is.`,
    ...planEdits(facts, live, edits, { autoscaler: intent.autoscaler, restartAt }),
  }
}

export const edit = {
  schema,
  plan,
  undo: undoByRevert,
  pinDefaults: (intent, now) =>
    intent.restart ? { ...intent, restartedAt: intent.restartedAt ?? new Date(now).toISOString() } : intent,
  // The steps show what is harmless of it.
  redact: (intent) => ({ ...intent, yaml: HIDDEN, ...(intent.base !== undefined && { base: HIDDEN }) }),
} satisfies IntentDefinition<Edit>
