import picomatch from 'picomatch/posix.js'
import { type Facts, ifReadable, isUnknown, optional } from '@/lib/core/model/facts'
import { isKind, type Kind, kindOf } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf } from '@/lib/core/model/objects'
import type { Owner } from '@/lib/core/model/owner'
import { pointer, valueAt } from '@/lib/core/model/pointer'
import { isSameRepository } from '@/lib/core/model/repository'
import {
  ARGO_NAMESPACES,
  type Build,
  type IgnoredField,
  inventoryKey,
  isWithin,
  type Location,
  objectKey,
  type Refusal,
  refusal,
  type Source,
  type ValuesLayer,
} from '@/lib/core/model/source'
import { regenerateApplication } from './argo-cd-sets'

interface ApplicationSource {
  repoURL: string
  targetRevision?: string
  path?: string
  chart?: string
  ref?: string
  plugin?: object
  kustomize?: object
  directory?: Build['directory']
  helm?: {
    releaseName?: string
    namespace?: string
    valueFiles?: string[]
    ignoreMissingValueFiles?: boolean
    skipSchemaValidation?: boolean
    values?: string
    valuesObject?: object
    parameters?: { name: string; forceString?: boolean }[]
    fileParameters?: { name: string; path: string }[]
  }
}

interface Selector {
  group?: string
  kind: string
  namespace?: string
  name?: string
}

type Application = KubeObject<
  {
    project?: string
    source?: ApplicationSource
    sources?: ApplicationSource[]
    sourceHydrator?: object
    destination?: { server?: string; name?: string; namespace?: string }
    syncPolicy?: { automated?: { selfHeal?: boolean; enabled?: boolean; prune?: boolean }; syncOptions?: string[] }
    ignoreDifferences?: (Selector & { jsonPointers?: string[]; jqPathExpressions?: string[] })[]
  },
  { resources?: Selector[]; controllerNamespace?: string }
>
type Project = KubeObject<{ sourceNamespaces?: string[]; sourceRepos?: string[] }>

const APPLICATION: Kind<Application> = { group: 'argoproj.io', kind: 'Application' }
const PROJECT: Kind<Project> = { group: 'argoproj.io', kind: 'AppProject' }
const TRACKING_ID = 'argocd.argoproj.io/tracking-id'

/** Argo CD's globs know no separator. */
function matches(text: string, glob: string): boolean {
  return glob === text || glob === '*' || (glob !== '' && picomatch.isMatch(text, glob, { bash: true, dot: true }))
}

/** The tracking id counts only where it names this very object: controllers copy annotations to their children. */
function trackingApplication(object: KubeObject): string | undefined {
  const { annotations, namespace, name, labels, managedFields, ownerReferences } = object.metadata
  const id = annotations?.[TRACKING_ID]
  const suffix = `:${kindOf(object).group}/${object.kind}:${namespace}/${name}`
  if (id) return id.endsWith(suffix) ? id.slice(0, -suffix.length) : undefined
  const label = labels?.['argocd.argoproj.io/instance']
  const applied = managedFields?.some(({ manager }) => manager === 'argocd-controller')
  if (applied) return label ?? labels?.['app.kubernetes.io/instance'] ?? name
  return ownerReferences?.length ? undefined : label
}

function listObjects({ status }: Application): string[] {
  return (status?.resources ?? []).map(({ group, kind, namespace, name = '' }) =>
    inventoryKey(group, kind, namespace, name),
  )
}

/** Outside Argo CD's own namespace, an Application is tracked as `namespace_name`. */
function findApplication(facts: Facts, tracked: string): Application | undefined {
  const [name = '', namespace] = tracked.split('_').reverse()
  const reads = (namespace ? [namespace] : ARGO_NAMESPACES).map((where) => facts.get(APPLICATION, where, name))
  const found = reads.map(ifReadable).find(Boolean)
  if (found || namespace) return found
  const named = (ifReadable(facts.list(APPLICATION, '')) ?? []).filter(
    ({ metadata, status }) =>
      metadata.name === name && (status?.controllerNamespace ?? metadata.namespace) === metadata.namespace,
  )
  return named.length === 1 ? named[0] : undefined
}

function deploysHere({ spec }: Application): boolean {
  return (
    spec?.destination?.name === 'in-cluster' ||
    /^https:\/\/kubernetes\.default\.svc/.test(spec?.destination?.server ?? '')
  )
}

/** A label may be Helm's, cut short, or under a key of the installation's choice. Only the list of objects can tell. */
function findByLabel(facts: Facts, object: KubeObject, tracked: string): Application | undefined {
  const owns = (application?: Application): boolean =>
    Boolean(application && deploysHere(application) && listObjects(application).includes(objectKey(object)))
  const named = findApplication(facts, tracked)
  if (owns(named)) return named
  const listing = (ifReadable(facts.list(APPLICATION, '')) ?? []).filter(owns)
  return listing.length === 1 ? listing[0] : undefined
}

/** The paths of a jq expression made of `.key`, `["key"]`, `[0]`, `[]` and `select(.key == "text")`. Else none. */
function expandJq(object: KubeObject, expression: string): string[] {
  const term =
    /\s*\|?\s*(?:\.(\w+)|\.?\["([^"]+)"\]|\."([^"]+)"|\.?\[(\d*)\]|select\(\s*\.(\w+)\s*==\s*"([^"]*)"\s*\))\??/gy
  const terms = [...expression.trim().matchAll(term)]
  if (terms.length === 0 || terms.map(([text]) => text).join('') !== expression.trim()) return []
  return terms.reduce(
    (paths, [, word, bracketed, quoted, index, by, is]) =>
      paths.flatMap((path) => {
        if (by) return valueAt(object, path + pointer(by)) === is ? [path] : []
        const keys = index === '' ? Object.keys(valueAt(object, path) ?? {}) : [word ?? bracketed ?? quoted ?? index!]
        return keys.map((key) => path + pointer(key))
      }),
    [''],
  )
}

function ignoredFields({ spec }: Application, object: KubeObject): IgnoredField[] {
  const respected = spec?.syncPolicy?.syncOptions?.includes('RespectIgnoreDifferences=true') ?? false
  const applies = ({ group = '', kind, name, namespace }: Selector): boolean =>
    matches(kindOf(object).group, group) &&
    matches(object.kind, kind) &&
    (!name || name === object.metadata.name) &&
    (!namespace || namespace === object.metadata.namespace)
  return (spec?.ignoreDifferences ?? [])
    .filter(applies)
    .flatMap(({ jsonPointers = [], jqPathExpressions = [] }) => [
      ...jsonPointers.filter(Boolean),
      ...jqPathExpressions.flatMap((expression) => expandJq(object, expression)),
    ])
    .map((path) => ({ path, respected }))
}

function listParts({ spec }: Application): [string, ApplicationSource][] {
  if (spec?.sources?.length) return spec.sources.map((part, index) => [`/spec/sources/${index}`, part])
  return spec?.source ? [['/spec/source', spec.source]] : []
}

/** Whoever may write an Application may write its status too, so outside Argo CD's namespace its project must vouch. */
function checkProject(facts: Facts, application: Application): void {
  const { namespace = '', name } = application.metadata
  if (ARGO_NAMESPACES.includes(namespace)) return
  const projectName = application.spec?.project ?? 'default'
  const homes = [...ARGO_NAMESPACES, application.status?.controllerNamespace ?? namespace]
  const reads = homes.map((home) => facts.get(PROJECT, home, projectName))
  const project = optional(reads.find((read) => !read.gap || isUnknown(read)) ?? reads[0]!, `AppProject ${projectName}`)
  const { sourceNamespaces = [], sourceRepos = [] } = project?.spec ?? {}
  const names = (url: string, glob: string): boolean => isSameRepository(url, glob) || matches(url, glob)
  const allows = (url: string): boolean =>
    sourceRepos.some((glob) => !glob.startsWith('!') && names(url, glob)) &&
    !sourceRepos.some((glob) => glob.startsWith('!') && names(url, glob.slice(1)))
  const welcome = project?.metadata.namespace === namespace || sourceNamespaces.some((glob) => matches(namespace, glob))
  if (welcome && listParts(application).every(([, { repoURL }]) => allows(repoURL))) return
  throw refusal(
    'not-permitted',
    `AppProject ${projectName} does not permit Application ${name} in ${namespace}, or its repository.`,
  )
}

function toSource(application: Application): Source {
  const { spec = {}, metadata } = application
  const name = `Argo CD application ${metadata.name}`
  const namespace = spec.destination?.namespace ?? ''
  const parts = listParts(application)
  const obstacles: Refusal[] = []
  const locate = ({ repoURL, targetRevision }: ApplicationSource, path: string): Location => ({
    url: repoURL,
    ref: targetRevision && targetRevision !== 'HEAD' ? targetRevision : undefined,
    path,
  })

  function locateFile(part: ApplicationSource, file: string): Location[] {
    const [, ref, path = ''] = /^\$([^/]+)\/(.*)$/.exec(file) ?? []
    const other = parts.find(([, candidate]) => ref && candidate.ref === ref)?.[1]
    if (other) return [locate(other, path)]
    if (/^secrets[\w+-]*:/.test(file))
      obstacles.push({ code: 'encrypted', message: `${name} has an encrypted values file.` })
    else if (/:\/\/|[$*]/.test(file))
      obstacles.push({
        code: 'remote-source',
        message: `${name} names a values file by a URL, a glob or an unknown variable.`,
      })
    // A chart from a Helm repository has no folder, and its own files have no URL.
    else if (part.chart) return [{ url: '', path: file }]
    else return [locate(part, file.startsWith('/') ? file : `${part.path ?? '.'}/${file}`)]
    return []
  }

  function toBuild([base, part]: [string, ApplicationSource]): Build[] {
    if (part.ref && !part.path && !part.chart) return []
    if (part.plugin)
      obstacles.push({ code: 'plugin', message: `${name} is built by a plugin, which Trimtab does not run.` })
    const { helm = {} } = part
    const setting = (path: string): { object: KubeObject; path: string } => ({ object: application, path: base + path })
    const parameters = (helm.parameters ?? []).map(({ name: key, forceString }, index): ValuesLayer => ({
      type: 'parameter',
      key,
      flag: forceString ? 'set-string' : 'set',
      at: setting(`/helm/parameters/${index}/value`),
    }))
    const layers: ValuesLayer[] = [
      ...(helm.valueFiles ?? [])
        .flatMap((path) => locateFile(part, path))
        .map((file): ValuesLayer => ({ type: 'file', file, optional: helm.ignoreMissingValueFiles })),
      // valuesObject replaces values; the two are not merged.
      helm.values && !helm.valuesObject
        ? { type: 'text', at: setting('/helm/values') }
        : { type: 'map', at: setting('/helm/valuesObject'), always: Boolean(part.chart) },
      ...parameters,
      ...(helm.fileParameters ?? []).flatMap(({ name: key, path }) =>
        locateFile(part, path).map((file): ValuesLayer => ({ type: 'file-parameter', key, file })),
      ),
    ]
    const url = /^\w+:\/\//.test(part.repoURL) ? part.repoURL : `oci://${part.repoURL}`
    return [
      {
        ...(part.chart
          ? { chart: { url, name: part.chart, version: part.targetRevision ?? '' } }
          : { folder: locate(part, part.path ?? '.') }),
        tool:
          part.chart || part.helm ? 'helm' : part.kustomize ? 'kustomize' : part.directory ? 'directory' : undefined,
        helm: {
          name: helm.releaseName ?? metadata.name,
          namespace: helm.namespace ?? namespace,
          layers,
          skipSchema: helm.skipSchemaValidation,
        },
        directory: part.directory,
        overrides: setting('/kustomize'),
      },
    ]
  }

  const builds = parts.flatMap(toBuild)
  if (spec.sourceHydrator)
    obstacles.push({
      code: 'plugin',
      message: `${name} is synced from hydrated manifests, which Trimtab does not edit.`,
    })
  const { automated, syncOptions = [] } = spec.syncPolicy ?? {}
  return {
    reconciler: 'argo-cd',
    name,
    holder: application,
    namespace,
    builds,
    inventory: listObjects(application),
    prunes: Boolean(automated?.prune && automated.enabled !== false),
    replaces: syncOptions.includes('Replace=true'),
    obstacle: obstacles[0],
  }
}

export const argoCd: Owner = {
  mark(object) {
    const name = trackingApplication(object)
    return name && `Argo CD ${name}`
  },

  claim(object, facts, paths = []) {
    const name = trackingApplication(object)
    if (!name) return undefined
    const application = findApplication(facts, name)
    const rules = application ? ignoredFields(application, object) : []
    const ignored = paths.length > 0 && paths.every((path) => rules.some((rule) => isWithin(path, rule.path)))
    if (ignored && rules[0]?.respected) return undefined
    const { selfHeal, enabled = true } = application?.spec?.syncPolicy?.automated ?? {}
    let when = selfHeal && enabled ? 'within seconds, because it self-heals' : 'at its next sync'
    if (!application?.spec) when = 'at its next sync, or within seconds if it self-heals'
    if (ignored) when = 'at its next sync: it ignores this difference, but lacks RespectIgnoreDifferences=true'
    const consequence = `It puts back what Git says ${when}. To make this last, commit it.`
    return { code: 'argo-cd', kind: 'Argo CD application', name, consequence, language: 'yaml' }
  },

  source(object, facts) {
    const tracked = trackingApplication(object)
    const { annotations, labels } = object.metadata
    const name = tracked ?? (annotations?.[TRACKING_ID] ? undefined : labels?.['app.kubernetes.io/instance'])
    if (!name) return undefined
    const application = annotations?.[TRACKING_ID] ? findApplication(facts, name) : findByLabel(facts, object, name)
    if (!application && !tracked) return undefined
    if (!application) {
      const why = 'It may be in another cluster, not list this object, or be hidden from you.'
      throw refusal('source-unknown', `Cannot find the Argo CD application ${name} of ${nameOf(object)}. ${why}`)
    }
    return toSource(application)
  },

  checkSource({ holder }, facts) {
    if (isKind(holder, APPLICATION)) checkProject(facts, holder as Application)
  },

  sources(facts) {
    const read = facts.list(APPLICATION, '')
    return [read.gap ? read : { value: read.value.map(toSource) }]
  },

  ignoredFields: ({ holder }, object) =>
    isKind(holder, APPLICATION) ? ignoredFields(holder as Application, object) : undefined,

  regenerate: (before, after, facts) =>
    isKind(before, APPLICATION) ? regenerateApplication(before, after, facts) : undefined,
}
