import {
  applyChanges,
  at,
  describeKeys,
  diffValues,
  type Path,
  put,
  readField,
} from '@/lib/core/features/sources/field-changes'
import type { Regeneration } from '@/lib/core/features/sources/find-source'
import { isOwnedBy } from '@/lib/core/model/chain'
import { type Facts, required } from '@/lib/core/model/facts'
import { type Kind, kindOf } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf } from '@/lib/core/model/objects'
import { refusal } from '@/lib/core/model/source'

type ApplicationSet = KubeObject<{
  generators?: { list?: { elements?: object[]; template?: { spec?: { source?: object } } } }[]
  template?: KubeObject
  templatePatch?: string
}>

const APPLICATION_SET: Kind<ApplicationSet> = { group: 'argoproj.io', kind: 'ApplicationSet' }
const PARAMETER = /\{\{\s*\.?([\w.-]+)\s*\}\}/g

/** The one element of a list generator that gives this name. */
function findElement(set: ApplicationSet, name: string): Path | undefined {
  const found = (set.spec?.generators ?? []).flatMap(({ list }, generator) =>
    (list?.elements ?? []).flatMap((element, index) => {
      const made = set.spec?.template?.metadata.name.replace(PARAMETER, (_, key: string) =>
        String(at(element, key.split('.'))),
      )
      return made === name ? [['spec', 'generators', generator, 'list', 'elements', index]] : []
    }),
  )
  return found.length === 1 ? found[0] : undefined
}

/**
 * Carries an edit of a generated Application to its ApplicationSet: to its own list element where the template takes
 * the value from there, else to the template, which its siblings share.
 */
export function regenerateApplication(before: KubeObject, after: KubeObject, facts: Facts): Regeneration | undefined {
  const { ownerReferences, namespace = '', name } = before.metadata
  const owner = ownerReferences?.find(({ kind }) => kind === APPLICATION_SET.kind)
  if (!owner) return undefined
  const set = required(facts.get(APPLICATION_SET, namespace, owner.name), nameOf(owner))
  const element = findElement(set, name)
  const uses = [...JSON.stringify(set.spec?.template).matchAll(PARAMETER)].map(([, key]) => key)
  let edited = set
  let shared = false
  for (const change of diffValues(before, after)) {
    const unknown = refusal(
      'generated',
      `${nameOf(set)} computes ${describeKeys(change.keys)} of ${nameOf(before)} in a way that Trimtab cannot follow.`,
    )
    if (set.spec?.templatePatch || set.spec?.generators?.some(({ list }) => list?.template?.spec?.source)) throw unknown
    const keys = ['spec', 'template', ...change.keys]
    const template = readField(set, keys)
    let value = change.after
    if (JSON.stringify(template ?? '').includes('{{')) {
      if (typeof template !== 'string') throw unknown
      const [lines = [], old = [], wanted = []] = [template, change.before, change.after].map((text) =>
        String(text).split('\n'),
      )
      if (lines.length !== old.length || lines.length !== wanted.length) throw unknown
      value = lines
        .map((line, index) => {
          const text = wanted[index]!
          if (text === old[index]) return line
          if (!line.includes('{{')) return text
          const [head = '', key = '', tail = '', ...more] = line.split(PARAMETER)
          const path = [...(element ?? []), ...key.split('.')]
          const isOwn = element && at(set, path) !== undefined && uses.filter((use) => use === key).length === 1
          if (!isOwn || more.length > 0 || !text.startsWith(head) || !text.endsWith(tail)) throw unknown
          edited = put(edited, path, text.slice(head.length, text.length - tail.length))
          return line
        })
        .join('\n')
    }
    if (value === template) continue
    shared = true
    edited = applyChanges(edited, [{ keys, after: value }])
  }
  const all = shared ? required(facts.list(kindOf(before), namespace), `the Applications of ${nameOf(set)}`) : []
  return {
    before: set,
    after: edited,
    siblings: all.filter((other) => isOwnedBy(other, set) && other.metadata.name !== name),
  }
}
