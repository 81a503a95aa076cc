import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { dequal } from 'dequal'
import type { KubeObject } from '@/lib/core/model/objects'
import { errorMessage } from '@/lib/core/model/problem'
import type { Api, Locator, Manifest } from '@/sandbox/kube/api'
import { apply, compare, groupOf, place } from './apply'
import { type Builder, hasKustomization, isLocal, readFolder, type Revision } from './build'

interface Source {
  repoURL: string
  targetRevision?: string
  path?: string
  ref?: string
  directory?: { recurse?: boolean }
  kustomize?: { images?: string[] }
  helm?: {
    releaseName?: string
    valueFiles?: string[]
    values?: string
    valuesObject?: object
    parameters?: { name: string; value: string; forceString?: boolean }[]
  }
}

interface Resource {
  group?: string
  version?: string
  kind: string
  namespace?: string
  name: string
}

export type Application = KubeObject<
  {
    source?: Source
    sources?: Source[]
    destination?: { namespace?: string }
    syncPolicy?: { automated?: { prune?: boolean; selfHeal?: boolean; enabled?: boolean }; syncOptions?: string[] }
    ignoreDifferences?: (Partial<Resource> & { jsonPointers?: string[] })[]
  },
  { resources?: Resource[]; operationState?: { phase: string; syncResult?: object } }
> & { operation?: { sync?: { prune?: boolean } } }

function toImage(override: string): object {
  const [, name, newName, newTag] = /^(?:(.+)=)?(.+?)(?::([^:/]+))?$/.exec(override) ?? []
  return { name: name ?? newName, newName, newTag }
}

async function render(
  builder: Builder,
  { metadata, spec }: Application,
  parts: (Source & Revision)[],
): Promise<Manifest[]> {
  const objects: Manifest[] = []
  for (const { path, folder: root, helm = {}, kustomize, directory } of parts) {
    if (path === undefined) continue
    const folder = join(root, path)
    const locate = (file: string): string => {
      const other = parts.find(({ ref }) => file.startsWith(`$${ref}/`))
      return other
        ? join(other.folder, file.slice(file.indexOf('/')))
        : join(file.startsWith('/') ? root : folder, file)
    }
    const release = {
      name: helm.releaseName ?? metadata.name,
      namespace: spec?.destination?.namespace ?? 'default',
      valueFiles: (helm.valueFiles ?? []).map(locate),
      values: helm.valuesObject ?? helm.values,
      flags: helm.parameters?.flatMap(({ name, value, forceString }) => [
        forceString ? '--set-string' : '--set',
        `${name}=${value}`,
      ]),
    }
    if (existsSync(join(folder, 'Chart.yaml'))) objects.push(...(await builder.helm(folder, release)))
    else if (!hasKustomization(folder)) objects.push(...readFolder(folder, directory?.recurse))
    else objects.push(...(await builder.kustomize(folder, { ...kustomize, images: kustomize?.images?.map(toImage) })))
  }
  return objects
}

function toResource(object: Manifest): Resource {
  const { namespace, name } = object.metadata
  return { group: groupOf(object), version: object.apiVersion.split('/').at(-1), kind: object.kind, namespace, name }
}

function toLocator({ group, version = 'v1', ...rest }: Resource): Locator {
  return { ...rest, apiVersion: group ? `${group}/${version}` : version }
}

function resourceId({ group = '', kind, namespace = '', name }: Resource): string {
  return `${group}/${kind}:${namespace}/${name}`
}

/** Compares, and syncs if that is asked for, if the commit or the source is new, or if it self-heals. */
async function syncApplication(
  api: Api,
  builder: Builder,
  application: Application,
  sources: Source[],
): Promise<object> {
  const { metadata, spec = {}, status, operation } = application
  const parts: (Source & Revision)[] = []
  for (const source of sources)
    parts.push({ ...source, ...(await builder.fetch(source.repoURL, source.targetRevision || undefined)) })
  const revision = spec.sources ? { revisions: parts.map(({ commit }) => commit) } : { revision: parts[0]!.commit }
  const tracked = metadata.namespace === 'argocd' ? metadata.name : `${metadata.namespace}_${metadata.name}`
  const rendered = await builder.render(metadata.uid!, [parts, spec.destination], () =>
    render(builder, application, parts),
  )
  const comparisons = await Promise.all(
    rendered.map(async (one) => {
      const object = await place(api, one, spec.destination?.namespace)
      const own = toResource(object)
      object.metadata.annotations = {
        ...object.metadata.annotations,
        'argocd.argoproj.io/tracking-id': `${tracked}:${resourceId(own)}`,
      }
      const rules = (spec.ignoreDifferences ?? []).filter(
        ({ group = '', kind, namespace = own.namespace, name = own.name }) =>
          resourceId({ group, kind: kind!, namespace, name }) === resourceId(own),
      )
      return compare(
        api,
        object,
        rules.flatMap(({ jsonPointers = [] }) => jsonPointers),
      )
    }),
  )
  const resources = comparisons.map(({ desired }) => toResource(desired))
  const extra: Resource[] = []
  for (const old of status?.resources ?? []) {
    if (!resources.some((one) => resourceId(one) === resourceId(old)) && (await api.find(toLocator(old))))
      extra.push(old)
  }

  const { automated, syncOptions = [] } = spec.syncPolicy ?? {}
  const prunes = operation?.sync?.prune ?? automated?.prune
  const drifted = comparisons.filter(({ differs }) => differs)
  const syncResult = { ...revision, sources }
  const isNew = !dequal(status?.operationState?.syncResult, syncResult)
  const isDue = automated && automated.enabled !== false && (isNew || automated.selfHeal)
  const report = (synced: boolean, left: Resource[]): object => ({
    ...status,
    conditions: undefined,
    resources: [...resources, ...left],
    sync: { ...revision, status: synced && left.length === 0 ? 'Synced' : 'OutOfSync' },
  })
  if (!operation && !(isDue && (drifted.length > 0 || (prunes && extra.length > 0))))
    return report(drifted.length === 0, extra)
  // Argo CD syncs in a step of its own, by the Application as it is then.
  if (!dequal((await api.get<Application>(application)).spec, spec)) return report(false, extra)
  try {
    for (const comparison of comparisons)
      await apply(api, comparison, syncOptions.includes('RespectIgnoreDifferences=true'))
    for (const old of prunes ? extra : []) await api.delete(toLocator(old))
    return { ...report(true, prunes ? [] : extra), operationState: { phase: 'Succeeded', syncResult } }
  } catch (error) {
    return { ...report(false, extra), operationState: { phase: 'Failed', message: errorMessage(error), syncResult } }
  }
}

export async function reconcileApplication(api: Api, builder: Builder, application: Application): Promise<void> {
  const { spec, status, operation } = application
  const sources = spec?.sources ?? (spec?.source ? [spec.source] : [])
  if (sources.length === 0 || !sources.every(({ repoURL }) => isLocal(repoURL))) return
  const outcome = await syncApplication(api, builder, application, sources).catch((error: unknown) => ({
    ...status,
    conditions: [{ type: 'ComparisonError', message: errorMessage(error) }],
  }))
  const value: unknown = JSON.parse(JSON.stringify(outcome))
  if (!operation && dequal(value, status)) return
  const done = operation ? [{ op: 'remove', path: '/operation' }] : []
  // Not under the name with which it applies, which would mark the Application as one of its own objects.
  const path = `${await api.path(application)}?fieldManager=argocd-application-controller`
  await api.request('PATCH', path, [{ op: 'add', path: '/status', value }, ...done], 'application/json-patch+json')
}
