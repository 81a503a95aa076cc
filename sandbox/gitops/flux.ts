import { join } from 'node:path'
import type { KubeObject } from '@/lib/core/model/objects'
import { errorMessage } from '@/lib/core/model/problem'
import type { Api, Manifest } from '@/sandbox/kube/api'
import { convergeStatus } from '@/sandbox/kube/converge'
import { GIT_REPOSITORY } from '@/sandbox/kube/types'
import { apply, compare, groupOf, place } from './apply'
import { type Builder, isLocal, type Revision } from './build'

interface Reference {
  name: string
  namespace?: string
}

interface Entry {
  id: string
  v: string
}

type Repository = KubeObject<{ url: string; ref?: { branch?: string; tag?: string; commit?: string } }>

/** A Kustomization, or a HelmRelease whose chart is in Git. */
export type FluxApp = KubeObject<
  {
    suspend?: boolean
    targetNamespace?: string
    sourceRef?: Reference
    path?: string
    prune?: boolean
    patches?: object[]
    images?: object[]
    postBuild?: { substitute?: Record<string, string> }
    chart?: { spec: { chart: string; sourceRef: Reference; valuesFiles?: string[] } }
    releaseName?: string
    values?: object
    driftDetection?: { mode?: string; ignore?: { paths: string[]; target?: { kind?: string; name?: string } }[] }
  },
  { inventory?: { entries?: Entry[] }; lastAttemptedConfigDigest?: string }
>

async function render(builder: Builder, { metadata, spec = {} }: FluxApp, { folder }: Revision): Promise<Manifest[]> {
  const { targetNamespace: namespace, chart, values, patches, images, postBuild } = spec
  if (chart) {
    const name = spec.releaseName ?? [namespace, metadata.name].filter(Boolean).join('-')
    const valueFiles = (chart.spec.valuesFiles ?? []).map((file) => join(folder, file))
    return builder.helm(join(folder, chart.spec.chart), {
      name,
      namespace: namespace ?? metadata.namespace!,
      valueFiles,
      values,
    })
  }
  const text = JSON.stringify(await builder.kustomize(join(folder, spec.path ?? '.'), { namespace, patches, images }))
  const variables = postBuild?.substitute
  if (!variables) return JSON.parse(text)
  // Flux substitutes in YAML, where a bare number is a number.
  const fill = (part: string): string =>
    part.replace(/\$\{(\w+)(?::=([^}]*))?\}/g, (_, name, otherwise = '') => variables[name] ?? otherwise)
  return JSON.parse(fill(text.replace(/"\$\{[^}]+\}"/g, (whole) => fill(whole).replace(/^"(\d+)"$/, '$1'))))
}

function toEntry(object: Manifest): Entry {
  const { namespace = '', name } = object.metadata
  return { id: [namespace, name, groupOf(object), object.kind].join('_'), v: object.apiVersion.split('/').at(-1)! }
}

async function sync(api: Api, builder: Builder, app: FluxApp, revision: Revision): Promise<FluxApp['status']> {
  const { metadata, spec = {}, status } = app
  const own = groupOf(app)
  const input = `${revision.commit}/${metadata.generation}`
  const rendered = await builder.render(metadata.uid!, input, () => render(builder, app, revision))
  const upgrades = spec.chart && status?.lastAttemptedConfigDigest !== input
  const entries: Entry[] = []
  for (const one of rendered) {
    const object = await place(api, one, spec.targetNamespace ?? metadata.namespace)
    object.metadata.labels = {
      ...object.metadata.labels,
      [`${own}/name`]: metadata.name,
      [`${own}/namespace`]: metadata.namespace!,
    }
    entries.push(toEntry(object))
    const ignored = (spec.driftDetection?.ignore ?? [])
      .filter(
        ({ target: { kind = object.kind, name = object.metadata.name } = {} }) =>
          kind === object.kind && name === object.metadata.name,
      )
      .flatMap(({ paths }) => paths)
    const comparison = await compare(api, object, ignored)
    const heals = spec.chart
      ? spec.driftDetection?.mode === 'enabled'
      : comparison.live?.metadata.annotations?.[`${own}/reconcile`] !== 'disabled'
    if (comparison.differs && (upgrades || heals)) await apply(api, comparison, true)
  }
  for (const { id, v } of spec.prune || spec.chart ? (status?.inventory?.entries ?? []) : []) {
    const [namespace, name = '', group, kind = ''] = id.split('_')
    if (!entries.some((entry) => entry.id === id))
      await api.delete({ apiVersion: group ? `${group}/${v}` : v, kind, namespace, name })
  }
  return { inventory: { entries }, ...(spec.chart && { lastAttemptedConfigDigest: input }) }
}

/** Plays the source controller too. */
export async function reconcileFluxApp(api: Api, builder: Builder, app: FluxApp): Promise<void> {
  const { metadata, spec = {} } = app
  const from = spec.sourceRef ?? spec.chart?.spec.sourceRef
  const repository =
    from &&
    (await api.find<Repository>({
      ...GIT_REPOSITORY,
      namespace: from.namespace ?? metadata.namespace,
      name: from.name,
    }))
  if (!repository?.spec || !isLocal(repository.spec.url)) return
  const { branch = 'master', tag, commit } = repository.spec.ref ?? {}
  const revision = await builder.fetch(repository.spec.url, commit ?? tag ?? branch)
  const name = `${tag ?? branch}@sha1:${revision.commit}`
  await convergeStatus(api, repository, { artifact: { revision: name } })
  if (spec.suspend) return
  const status = await sync(api, builder, app, revision).then(
    (synced) => ({
      ...synced,
      lastAppliedRevision: spec.chart ? undefined : name,
      conditions: [{ type: 'Ready', status: 'True', reason: 'ReconciliationSucceeded' }],
    }),
    (error: unknown) => ({
      conditions: [{ type: 'Ready', status: 'False', reason: 'ReconciliationFailed', message: errorMessage(error) }],
    }),
  )
  await convergeStatus(api, app, { ...status, lastAttemptedRevision: spec.chart ? undefined : name })
}
