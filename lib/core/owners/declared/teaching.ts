// Teaching an unknown operator: offer its likely counts, try one, and write down what was learnt as an owner file.
import { z } from 'zod'
import { isScalableWorkload } from '@/lib/core/features/scaling/own-count'
import { planScaling } from '@/lib/core/features/scaling/plan-scaling'
import { countSchema } from '@/lib/core/features/scaling/slider-range'
import { isOwnedBy, readOwnerChain } from '@/lib/core/model/chain'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { consentFields, type IntentDefinition } from '@/lib/core/model/intent'
import { DEPLOYMENT, isKind, kindOf, type Resource, STATEFUL_SET } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, type ObjectRef, refOf, type Workload } from '@/lib/core/model/objects'
import type { Owner } from '@/lib/core/model/owner'
import { consent } from '@/lib/core/model/plan'
import { dotted, valueAt } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { readScale } from '@/lib/core/model/scale-subresource'
import { readTarget, type Target, targetSchema } from '@/lib/core/model/target'
import { CANARY, ROLLOUT } from '@/lib/core/model/workload-kinds'
import { formatYaml } from '@/lib/core/model/yaml'
import { type CountField, rankCountFields } from './count-fields'
import { CRD, readSchema } from '@/lib/core/model/crd-schema'
import { checkPointers, readScalePath } from './crd-schema'
import { declareOwner } from './declared-owner'
import { type Declaration, findApp, findPart, nameComponent } from './described-app'
import { checkOwnerFile, type ComponentRule, type OwnerFile } from './owner-file'

/** Pods whose count Trimtab does not know how to set. */
interface Lesson {
  resource: KubeObject
  served: Resource
  /** Absent where the kind has only its `/scale` to show. */
  workload?: Workload
  /** What has been taught of this kind before. */
  earlier?: OwnerFile
}

function findOwner({ owners }: Facts, object: KubeObject): Owner | undefined {
  return owners.find(({ app }) => app && isKind(object, app.kind))
}

function isCustom(ref: ObjectRef): boolean {
  const { group } = kindOf(ref)
  return group.includes('.') && !group.endsWith('.k8s.io')
}

function findLessons(facts: Facts, target: Target): Lesson[] {
  const chain = readOwnerChain(facts, readTarget(facts, target))
  const resource = chain.find(({ ref }) => isCustom(ref))?.object
  const served = resource && facts.resource(kindOf(resource))
  if (!resource || !served?.namespaced || isKind(resource, ROLLOUT, CANARY)) return []
  const known = chain.flatMap(({ object }) => (object && findOwner(facts, object)) ?? [])
  const saved = findOwner(facts, resource)?.declaration
  if (known.length > 0 && saved?.origin !== 'saved') return []
  const named = chain.find(({ ref }) => isScalableWorkload(ref))?.object as Workload | undefined
  const owned = (): Workload[] =>
    [DEPLOYMENT, STATEFUL_SET]
      .flatMap((kind) => ifReadable(facts.list(kind, target.namespace)) ?? [])
      .filter((workload) => isOwnedBy(workload, resource))
  const workloads = named && !saved ? [named] : owned()
  if (workloads.length === 0) return !saved && served.subresources.includes('scale') ? [{ resource, served }] : []
  const app = saved && findApp(facts, saved, chain)
  return workloads
    .filter((workload) => !app || !findPart(app, readOwnerChain(facts, workload)))
    .map((workload) => ({ resource, served, workload, earlier: saved?.file }))
}

/** The name with `word` as a placeholder, where it stands whole between hyphens. */
function generalise(name: string, word: string, placeholder: string): string {
  return `-${name}-`.replace(`-${word}-`, () => `-${placeholder}-`).slice(1, -1)
}

function nameLesson({ resource, workload }: Lesson): string {
  const name = generalise(workload?.metadata.name ?? '', resource.metadata.name, '')
    .split('-')
    .filter(Boolean)
    .join('-')
  return (name && name !== 'all' ? name : resource.kind.toLowerCase()).slice(0, 63)
}

function listFields(facts: Facts, lesson: Lesson): CountField[] {
  const { resource, served, workload } = lesson
  return rankCountFields(resource, readSchema(facts, served), {
    count: (workload ?? readScale(facts, refOf(resource)))?.spec?.replicas,
    component: nameLesson(lesson),
    scalePath: readScalePath(facts, served),
  })
}

function readPodLabels(facts: Facts, resource: KubeObject): Record<string, string> | undefined {
  const selector = String(valueAt(readScale(facts, refOf(resource)), '/status/selector') ?? '')
  const pairs = selector.split(',').map((term) => /^([\w./-]+)=([\w.-]+)$/.exec(term))
  if (!pairs.every((pair) => pair !== null)) return undefined
  return Object.fromEntries(pairs.map(([, key, value]) => [key, generalise(value!, resource.metadata.name, '${name}')]))
}

function draftComponent(facts: Facts, lesson: Lesson, path: string): Partial<Record<keyof ComponentRule, unknown>> {
  const { resource, workload } = lesson
  const name = nameLesson(lesson)
  const pods = workload ? undefined : readPodLabels(facts, resource)
  if (!workload) return { name, ...(pods && { pods }), replicas: path }
  const { kind } = workload
  const pattern = generalise(workload.metadata.name, resource.metadata.name, '${name}')
  // Another resource may list its items in another order.
  const [, each, index, rest] = /^(.*?)\/(\d+)(\/.*)$/.exec(path) ?? []
  const item = each && valueAt(resource, `${each}/${index}/name`)
  const perItem = typeof item === 'string' ? generalise(pattern, item, '${item.name}') : pattern
  if (perItem === pattern) return { name, workload: { kind, name: pattern }, replicas: path }
  return { name: '${item.name}', each, workload: { kind, name: perItem }, replicas: `${each}/\${index}${rest}` }
}

function draftFile(facts: Facts, lesson: Lesson, path: string): OwnerFile {
  const { group, kind, plural } = lesson.served
  const components = [...(lesson.earlier?.components ?? []), draftComponent(facts, lesson, path)]
  return checkOwnerFile({ format: 1, group, kind, plural, components })
}

export function formatOwnerFile({ services, ...file }: OwnerFile): string {
  return formatYaml(services.length > 0 ? { ...file, services } : file)
}

function requireLesson(facts: Facts, target: Target, path: string): Lesson {
  const lessons = findLessons(facts, target)
  const named = readTarget(facts, target)
  const lesson = lessons.find(({ workload }) => workload?.metadata.uid === named.metadata.uid)
  const chosen = lesson ?? (lessons.length === 1 && !isScalableWorkload(named) ? lessons[0] : undefined)
  if (!chosen) {
    const why = lessons.length > 1 ? 'Name one of its workloads.' : 'It has no owner that Trimtab does not know.'
    throw new Problem(409, 'nothing-to-teach', `No count can be taught for ${nameOf(named)}. ${why}`, {
      field: 'target',
    })
  }
  const offered = listFields(facts, chosen).map((field) => field.path)
  if (offered.includes(path)) return chosen
  const message = `field: ${path} is not a likely count of ${nameOf(chosen.resource)}. These are: ${offered.join(', ') || 'none'}.`
  throw new Problem(400, 'bad-input', message, { field: 'field' })
}

/** The owner file that says that this field is the target's count. */
export function learnOwnerFile(facts: Facts, target: Target, path: string): OwnerFile {
  return draftFile(facts, requireLesson(facts, target, path), path)
}

/** An owner file steers everyone's writes, so it is for those who may change the CRD itself. */
export function mayTeach(facts: Facts, { group, kind, plural }: Pick<OwnerFile, 'group' | 'kind' | 'plural'>): boolean {
  return facts.can({ verb: 'update', kind: CRD, name: `${facts.resource({ group, kind })?.plural ?? plural}.${group}` })
}

export const fieldSchema = z.string().trim().max(500).describe('A JSON Pointer into the owner: /spec/size.')

const tryCountSchema = z.strictObject({
  type: z.literal('try-count'),
  target: targetSchema,
  field: fieldSchema,
  replicas: countSchema,
  ...consentFields,
})

export const tryCount = {
  schema: tryCountSchema,
  plan({ target, field, replicas }, facts) {
    const lesson = requireLesson(facts, target, field)
    const { resource, workload } = lesson
    const file = draftFile(facts, lesson, field)
    if (replicas === workload?.spec?.replicas) {
      const message = `${nameOf(workload)} has ${replicas} already, so this would show nothing. Try another count.`
      throw new Problem(409, 'same-count', message, { field: 'replicas' })
    }
    const owners = [declareOwner({ file, origin: 'trial', source: 'the trial' }), ...facts.owners]
    const component = workload && nameComponent(file, workload.metadata.name, resource.metadata.name)
    const plan = planScaling({ ...facts, owners }, { target: refOf(workload ?? resource), component, wish: replicas })
    const guess = `Trimtab does not know what ${dotted(field)} of ${nameOf(resource)} means. If it is no count of pods, this changes something else.`
    return { ...plan, warnings: [consent('untried-field', guess), ...plan.warnings] }
  },
} satisfies IntentDefinition<z.infer<typeof tryCountSchema>>

export interface LessonView {
  target: ObjectRef
  owner: ObjectRef
  count: number
  /** Each with the owner file that it would make. */
  fields: (CountField & { file: string })[]
  mayTeach: boolean
}

export interface TeachingView {
  lessons: LessonView[]
  /** The file that was saved for this app's kind. */
  saved?: { group: string; kind: string; file: string; mayTeach: boolean }
  /** Owner files that are broken, and may be meant for this app. */
  faults: string[]
}

function describeFaults(facts: Facts, { file, lineOf, source }: Declaration): string[] | undefined {
  const faults = lineOf && checkPointers(facts, { file, lineOf })
  return faults && [...faults.values()].map((fault) => `${source}: ${fault}`)
}

export function teachingView(facts: Facts, target: Target): TeachingView {
  const lessons = findLessons(facts, target).map((lesson) => ({
    target: refOf(lesson.workload ?? lesson.resource),
    owner: refOf(lesson.resource),
    count: (lesson.workload ?? readScale(facts, refOf(lesson.resource)))?.spec?.replicas ?? 0,
    fields: listFields(facts, lesson)
      .filter(({ path }) => !/\s|\$\{/.test(path))
      .map((field) => ({ ...field, file: formatOwnerFile(draftFile(facts, lesson, field.path)) })),
    mayTeach: mayTeach(facts, lesson.served),
  }))
  const chain = readOwnerChain(facts, readTarget(facts, target))
  const [declaration] = chain.flatMap(({ object }) => (object && findOwner(facts, object)?.declaration) ?? [])
  const file = declaration?.origin === 'saved' ? declaration.file : undefined
  const unread = lessons.length > 0 ? facts.owners.flatMap(({ fault }) => fault ?? []) : []
  return {
    lessons,
    saved: file && { group: file.group, kind: file.kind, file: formatOwnerFile(file), mayTeach: mayTeach(facts, file) },
    faults: [...((declaration && describeFaults(facts, declaration)) ?? []), ...unread],
  }
}

export interface OwnerListing extends Pick<Declaration, 'origin' | 'source'> {
  group: string
  kind: string
  served: boolean
  file: string
}

/** Every owner file in use, and all that is wrong with any. */
export function listOwnerFiles(facts: Facts): { owners: OwnerListing[]; unreadable: string[] } {
  const declarations = facts.owners.flatMap(({ declaration }) => declaration ?? [])
  return {
    owners: declarations.map(({ file, origin, source }) => {
      const { group, kind } = file
      return { group, kind, origin, source, served: Boolean(facts.resource(file)), file: formatOwnerFile(file) }
    }),
    unreadable: [
      ...facts.owners.flatMap(({ fault }) => fault ?? []),
      ...declarations.flatMap((declaration) => describeFaults(facts, declaration) ?? []),
    ],
  }
}
