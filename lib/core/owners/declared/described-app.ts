import { type Chain, isOwnedBy } from '@/lib/core/model/chain'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { isKind } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, type ObjectRef, refOf, type Workload } from '@/lib/core/model/objects'
import { dotted, valueAt } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { checkPointers } from './crd-schema'
import {
  type ComponentRule,
  type FieldCondition,
  type OwnerFile,
  type ParsedOwnerFile,
  PLACEHOLDER,
} from './owner-file'

/** An owner file, and where it came from. */
export interface Declaration extends Partial<ParsedOwnerFile> {
  file: OwnerFile
  origin: 'catalogue' | 'folder' | 'saved' | 'trial'
  /** For messages: "widget.yaml". */
  source: string
}

/** A component of one resource: its rule, with the placeholders filled in. */
export interface Part extends ComponentRule {
  /** As the file has it. */
  rule: ComponentRule
}

/** One resource, read through its owner file. */
export interface DescribedApp {
  facts: Facts
  declaration: Declaration
  resource: KubeObject
  parts: Part[]
}

export function fill<T>(value: T, words: Record<string, string>): T {
  const replace = (_: string, inner: unknown): unknown =>
    typeof inner === 'string' ? inner.replace(PLACEHOLDER, (whole, word: string) => words[word] ?? whole) : inner
  return JSON.parse(JSON.stringify(value), replace)
}

export function isMet(resource: KubeObject, { path, is }: FieldCondition): boolean {
  const value = valueAt(resource, path)
  // An annotation or a label can only spell true.
  if (is) return is.some((wanted) => String(wanted) === String(value ?? null))
  return value !== undefined && value !== false && value !== 'false'
}

/** What the wildcard stands for, if the name fits the pattern; '' for a pattern without one. */
function matchName(pattern: string, name: string): string | undefined {
  const [before = '', after] = pattern.split(/\*|\$\{item\.name\}/)
  if (after === undefined) return pattern === name ? '' : undefined
  const fits = name.length > before.length + after.length && name.startsWith(before) && name.endsWith(after)
  return fits ? name.slice(before.length, name.length - after.length) : undefined
}

export function nameComponent({ components }: OwnerFile, workloadName: string, appName: string): string {
  const exactFirst = components.toSorted((a, b) => Number(/[*$]/.test(a.name)) - Number(/[*$]/.test(b.name)))
  for (const { name, workload } of exactFirst) {
    const matched = workload && matchName(workload.name.replaceAll('${name}', appName), workloadName)
    if (matched !== undefined)
      return fill(name, { name: appName, 'item.name': matched }).replace('*', matched).toLowerCase()
  }
  const own = components.find(({ pods }) => pods)
  if (own && workloadName === appName) return fill(own.name, { name: appName })
  const rest = workloadName.startsWith(`${appName}-`) ? workloadName.slice(appName.length + 1) : workloadName
  // A workload that the file does not describe must not pass for one that it does.
  return rest === 'all' || components.some(({ name }) => name === rest) ? `other-${rest}` : rest
}

/** The components that this resource has, with any * still in their names. */
export function listParts({ components }: OwnerFile, resource: KubeObject): Part[] {
  const { name } = resource.metadata
  return components
    .flatMap((rule) => {
      if (!rule.each) return { ...fill(rule, { name }), rule }
      const items = valueAt(resource, rule.each)
      return (Array.isArray(items) ? items : []).map((item, index) => {
        const part = fill(rule, { name, index: String(index), 'item.name': String(valueAt(item, '/name') ?? index) })
        return { ...part, name: part.name.toLowerCase(), rule }
      })
    })
    .filter(({ when }) => !when || isMet(resource, when))
}

function expandWildcard(facts: Facts, resource: KubeObject, part: Part): Part[] {
  const { workload } = part
  if (!workload?.name.includes('*')) return [part]
  const listed = facts.list({ group: 'apps', kind: workload.kind }, refOf(resource).namespace)
  return (ifReadable(listed) ?? []).flatMap((one) => {
    const matched = isOwnedBy(one, resource) && matchName(workload.name, one.metadata.name)
    if (!matched) return []
    return { ...part, name: part.name.replace('*', matched), workload: { ...workload, name: one.metadata.name } }
  })
}

export function describeApp(facts: Facts, declaration: Declaration, ref: ObjectRef): DescribedApp | undefined {
  const { file } = declaration
  const resource = isKind(ref, file) ? ifReadable(facts.get(file, ref.namespace, ref.name)) : undefined
  if (!resource) return undefined
  const parts = listParts(file, resource).flatMap((part) => expandWildcard(facts, resource, part))
  return { facts, declaration, resource, parts }
}

/** The resource is read anew, because a chain may start at its stand-in for a workload. */
export function findApp(facts: Facts, declaration: Declaration, chain: Chain): DescribedApp | undefined {
  const link = chain.find(({ ref, object }) => object && isKind(ref, declaration.file))
  return link && describeApp(facts, declaration, link.ref)
}

/** What a check follows for this component. Without a workload, that is the resource itself. */
export function followedRef({ resource }: DescribedApp, { workload }: Part): ObjectRef {
  return { ...refOf(resource), ...(workload && { apiVersion: 'apps/v1', ...workload }) }
}

export function readWorkload({ facts, resource }: DescribedApp, { workload }: Part): Workload | undefined {
  if (!workload) return undefined
  const kind = { group: 'apps', kind: workload.kind }
  return ifReadable(facts.get<Workload>(kind, refOf(resource).namespace, workload.name))
}

/** The component that the start of a chain belongs to. */
export function findPart(app: DescribedApp, chain: Chain): Part | undefined {
  const link = chain.find(({ ref }) => ref.apiVersion === 'apps/v1' && ref.kind !== 'ReplicaSet')
  if (!link) return app.parts.find(({ workload }) => !workload)
  return app.parts.find(({ workload }) => workload?.kind === link.ref.kind && workload.name === link.ref.name)
}

/** Refuses a write to these fields, as the file spells them, that could have no effect. */
export function checkWritable({ facts, declaration, resource }: DescribedApp, ...paths: (string | undefined)[]): void {
  const { file, lineOf, source } = declaration
  const faults = lineOf && checkPointers(facts, { file, lineOf })
  const fault = paths.map((path) => path && faults?.get(path)).find(Boolean)
  if (fault) throw new Problem(409, 'bad-owner-file', `${source}: ${fault}`)
  const pause = file.paused?.find((condition) => isMet(resource, condition))
  if (!pause) return
  const message = `${nameOf(resource)} is paused by ${dotted(pause.path)}, so its operator would not act. Resume it first.`
  throw new Problem(409, 'paused', message)
}
