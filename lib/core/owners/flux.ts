import { type Facts, type Read, required } from '@/lib/core/model/facts'
import { CONFIG_MAP, isKind, type Kind, kindOf, SECRET } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf } from '@/lib/core/model/objects'
import type { Owner } from '@/lib/core/model/owner'
import { pointer } from '@/lib/core/model/pointer'
import { errorMessage, isProblem } from '@/lib/core/model/problem'
import { parseSelector, selects } from '@/lib/core/model/selector'
import {
  type Build,
  inventoryKey,
  type Location,
  refusal,
  type Source,
  type ValuesLayer,
} from '@/lib/core/model/source'

const KUSTOMIZE = 'kustomize.toolkit.fluxcd.io'
const HELM = 'helm.toolkit.fluxcd.io'

interface Reference {
  kind: string
  name: string
  namespace?: string
  optional?: boolean
}

interface Inventory {
  inventory?: { entries?: { id: string }[] }
}

type Target = Partial<Record<'group' | 'kind' | 'name' | 'namespace' | 'labelSelector' | 'annotationSelector', string>>

type Kustomization = KubeObject<
  {
    sourceRef: Reference
    path?: string
    prune?: boolean
    targetNamespace?: string
    postBuild?: { substituteFrom?: Reference[] }
    ignore?: { paths?: string[]; target?: Target }[]
  },
  Inventory
>

interface ChartSpec {
  chart: string
  version?: string
  sourceRef: Reference
  valuesFiles?: string[]
  ignoreMissingValuesFiles?: boolean
}

type HelmRelease = KubeObject<
  {
    chart?: { spec: ChartSpec }
    chartRef?: Reference
    releaseName?: string
    targetNamespace?: string
    valuesFrom?: (Reference & { valuesKey?: string; targetPath?: string; literal?: boolean })[]
    postRenderers?: object[]
    upgrade?: { disableSchemaValidation?: boolean }
  },
  Inventory & { history?: { chartVersion?: string }[] }
>

type Repository = KubeObject<{
  url: string
  ref?: Partial<Record<'branch' | 'tag' | 'semver' | 'name' | 'commit', string>>
  include?: object[]
}>

const KUSTOMIZATION: Kind<Kustomization> = { group: KUSTOMIZE, kind: 'Kustomization' }
const HELM_RELEASE: Kind<HelmRelease> = { group: HELM, kind: 'HelmRelease' }

function readReference<T extends KubeObject = Repository>(facts: Facts, from: KubeObject, reference: Reference): T {
  const kind: Kind<T> = { group: 'source.toolkit.fluxcd.io', kind: reference.kind }
  return required(
    facts.get(kind, reference.namespace ?? from.metadata.namespace ?? '', reference.name),
    nameOf(reference),
  )
}

function locate(repository: Repository, path = '.'): Location {
  const { url = '', ref = {}, include } = repository.spec ?? {}
  if (repository.kind !== 'GitRepository')
    throw refusal('not-git', `The files come from ${nameOf(repository)}, not from Git.`)
  if (include?.length) throw refusal('remote-source', `${nameOf(repository)} includes other repositories.`)
  // In Flux's order of precedence.
  const chosen =
    ref.commit ?? ref.name ?? (ref.semver && `refs/tags/${ref.semver}`) ?? (ref.tag && `refs/tags/${ref.tag}`)
  return { url, path, ref: chosen ?? `refs/heads/${ref.branch ?? 'master'}` }
}

/** The ConfigMaps and Secrets that are there. All are asked for before any is missed, so they are fetched at once. */
function readInputs<T extends Reference>(facts: Facts, holder: KubeObject, references: T[] = []): [T, KubeObject][] {
  return references
    .map((reference): [T, Read<KubeObject>] => [
      reference,
      facts.get<KubeObject>(
        reference.kind === 'Secret' ? SECRET : CONFIG_MAP,
        holder.metadata.namespace ?? '',
        reference.name,
      ),
    ])
    .filter(([{ optional }, { gap }]) => !(optional && gap === 'missing'))
    .map(([reference, read]) => [reference, required(read, nameOf(reference))])
}

/** `fill` adds to the build what it can. What it cannot read stands in the way of this source alone. */
function toSource(
  holder: KubeObject<unknown, Inventory>,
  fill: (build: Build) => void,
): Omit<Source, 'namespace' | 'prunes'> {
  const build: Build = {}
  const inventory = holder.status?.inventory?.entries?.map(({ id }) => {
    // namespace_name_group_kind, with __ for a colon in the name.
    const [, namespace, name = '', group, kind = ''] = /^([^_]*)_(.*)_([^_]*)_([^_]*)$/.exec(id) ?? []
    return inventoryKey(group, kind, namespace, name.replaceAll('__', ':'))
  })
  const source = { reconciler: 'flux' as const, name: `Flux ${nameOf(holder)}`, holder, builds: [build], inventory }
  try {
    fill(build)
    return source
  } catch (error) {
    if (!isProblem(error)) throw error
    return { ...source, obstacle: { code: error.code, message: errorMessage(error) } }
  }
}

function fromKustomization(facts: Facts, object: Kustomization): Source {
  const { sourceRef, path, postBuild, prune = false, targetNamespace = '' } = object.spec!
  const source = toSource(object, (build) => {
    build.tool = 'kustomize'
    build.overrides = { object, path: '/spec' }
    build.folder = locate(readReference(facts, object, sourceRef), path)
    if (!postBuild) return
    const inputs = readInputs(facts, object, postBuild.substituteFrom).map(([, input]) => ({
      object: input,
      path: '/data',
    }))
    build.variables = [...inputs, { object, path: '/spec/postBuild/substitute' }]
  })
  return { ...source, inventory: source.inventory ?? [], namespace: targetNamespace, prunes: prune }
}

function fromHelmRelease(facts: Facts, object: HelmRelease): Source {
  const { spec = {}, status, metadata } = object
  const namespace = spec.targetNamespace ?? metadata.namespace ?? ''
  const name = spec.releaseName ?? (spec.targetNamespace ? `${namespace}-${metadata.name}` : metadata.name)
  // A range of versions means the one that is installed. Flux adds a digest to an OCI chart's.
  const installed = status?.history?.[0]?.chartVersion?.replace(/\+[\da-f]{12}$/, '')
  const source = toSource(object, (build) => {
    const layers: ValuesLayer[] = []
    const postRenderers = spec.postRenderers?.map((_, index) => ({
      object,
      path: `/spec/postRenderers/${index}/kustomize`,
    }))
    build.tool = 'helm'
    build.helm = { name, namespace, layers, postRenderers, skipSchema: spec.upgrade?.disableSchemaValidation }
    if (spec.chartRef?.kind === 'OCIRepository') {
      const { url = '', ref } = readReference(facts, object, spec.chartRef).spec ?? {}
      const cut = url.lastIndexOf('/')
      build.chart = {
        url: url.slice(0, cut),
        name: url.slice(cut + 1),
        version: installed ?? ref?.semver ?? ref?.tag ?? '',
      }
    } else {
      const shared = spec.chartRef && readReference<KubeObject<ChartSpec>>(facts, object, spec.chartRef)
      const chart = shared?.spec ?? spec.chart?.spec
      if (!chart) throw refusal('source-unknown', `${nameOf(object)} names no chart.`)
      const repository = readReference(facts, shared ?? object, chart.sourceRef)
      const packaged = repository.kind === 'HelmRepository'
      if (packaged)
        build.chart = { url: repository.spec?.url ?? '', name: chart.chart, version: installed ?? chart.version ?? '' }
      else build.folder = locate(repository, chart.chart)
      for (const path of chart.valuesFiles ?? []) {
        const file = packaged ? { url: '', path } : locate(repository, path)
        layers.push({ type: 'file', file, optional: chart.ignoreMissingValuesFiles })
      }
    }
    const inputs = readInputs(facts, object, spec.valuesFrom).map(
      ([{ valuesKey = 'values.yaml', targetPath, literal }, input]): ValuesLayer => {
        const at = { object: input, path: pointer('data', valuesKey) }
        return targetPath
          ? { type: 'parameter', at, key: targetPath, flag: literal ? 'set-literal' : 'set' }
          : { type: 'text', at }
      },
    )
    layers.push(
      ...inputs.filter(({ type }) => type === 'text'),
      { type: 'map', at: { object, path: '/spec/values' }, always: true },
      ...inputs.filter(({ type }) => type === 'parameter'),
    )
  })
  // Before it kept an inventory, only the history showed that Flux had installed anything.
  return {
    ...source,
    inventory: source.inventory ?? (status?.history?.length ? undefined : []),
    namespace,
    prunes: true,
  }
}

function isLeftAlone({ metadata: { labels, annotations } }: KubeObject): boolean {
  const marks = { ...labels, ...annotations }
  const mark = (key: string): string => marks[`${KUSTOMIZE}/${key}`]?.toLowerCase() ?? ''
  return mark('reconcile') === 'disabled' || ['ignore', 'ifnotpresent'].includes(mark('ssa'))
}

/** Flux reads these fields as patterns. Only exact names are taken here, so a rule is never thought wider than it is. */
function isTarget(object: KubeObject, { labelSelector = '', annotationSelector = '', ...names }: Target = {}): boolean {
  const { name, namespace, labels, annotations } = object.metadata
  const own: Target = { ...kindOf(object), name, namespace }
  return (
    (['group', 'kind', 'name', 'namespace'] as const).every((key) => !names[key] || names[key] === own[key]) &&
    selects(parseSelector(labelSelector), labels) &&
    selects(parseSelector(annotationSelector), annotations)
  )
}

export const flux: Owner = {
  mark({ metadata: { labels = {} } }) {
    const name = labels[`${KUSTOMIZE}/name`] ?? labels[`${HELM}/name`]
    return name && `Flux ${name}`
  },

  claim(object) {
    const { labels = {} } = object.metadata
    const kustomization = labels[`${KUSTOMIZE}/name`]
    const release = labels[`${HELM}/name`]
    if (kustomization && !isLeftAlone(object)) {
      const consequence = 'It puts back what Git says at its next interval. To make this last, commit it.'
      return { code: 'flux', kind: 'Flux Kustomization', name: kustomization, consequence, language: 'yaml' }
    }
    if (!release) return undefined
    const consequence =
      'It puts back the chart’s value at the next upgrade, or at each interval if it detects drift. ' +
      'To make this last, change the release’s values.'
    return { code: 'flux', kind: 'Flux HelmRelease', name: release, consequence, language: 'yaml' }
  },

  source(object, facts) {
    const { labels = {}, namespace = '', ownerReferences } = object.metadata
    function readHolder<T extends KubeObject>(kind: Kind<T>): T | undefined {
      const name = labels[`${kind.group}/name`]
      if (!name) return undefined
      return required(
        facts.get(kind, labels[`${kind.group}/namespace`] ?? namespace, name),
        `Flux ${kind.kind} ${name}`,
      )
    }
    // Operators copy their resource's labels to what they make.
    if (ownerReferences?.length) return undefined
    const kustomization = isLeftAlone(object) ? undefined : readHolder(KUSTOMIZATION)
    if (kustomization) return fromKustomization(facts, kustomization)
    const release = readHolder(HELM_RELEASE)
    return release && fromHelmRelease(facts, release)
  },

  sources(facts) {
    const [kustomizations, releases] = [facts.list(KUSTOMIZATION, ''), facts.list(HELM_RELEASE, '')]
    return [
      kustomizations.gap ? kustomizations : { value: kustomizations.value.map((one) => fromKustomization(facts, one)) },
      releases.gap ? releases : { value: releases.value.map((one) => fromHelmRelease(facts, one)) },
    ]
  },

  ignoredFields({ holder }, object) {
    if (!isKind(holder, KUSTOMIZATION)) return undefined
    const rules = (holder as Kustomization).spec?.ignore?.filter(({ target }) => isTarget(object, target))
    return rules?.flatMap(({ paths = [] }) => paths.map((path) => ({ path, respected: true })))
  },
}
