import { z } from 'zod'
import { at, type Path, put } from '@/lib/core/features/sources/field-changes'
import type { KubeObject, Secret } from '@/lib/core/model/objects'
import { isProblem, Problem } from '@/lib/core/model/problem'
import { refusal } from '@/lib/core/model/source'
import type { Caller } from '@/lib/engine/caller'
import { type Files, runProgram, withFiles } from '@/lib/engine/programs/run'
import { listAll } from '@/lib/engine/readers/kube/list-and-watch'
import type { ChartsConfig } from '@/lib/engine/runtime/config'
import { settings } from '@/lib/engine/runtime/settings'
import { inflate, pullChart, withoutRemoteSchemas } from './charts'

// A Helm release that no reconciler manages: its record, its chart, and its upgrade.

const chartFiles = z.array(z.object({ name: z.string(), data: z.string().nullish() })).nullish()
const values = z.record(z.string(), z.unknown()).nullish()
const recordSchema = z.object({
  name: z.string(),
  namespace: z.string(),
  version: z.number(),
  manifest: z.string().default(''),
  apply_method: z.string().optional(),
  config: values,
  chart: z.object({
    metadata: z.looseObject({ name: z.string(), version: z.string(), dependencies: z.array(z.unknown()).nullish() }),
    templates: chartFiles,
    files: chartFiles,
    values,
    schema: z.string().nullish(),
  }),
})

export interface Release {
  record: z.infer<typeof recordSchema>
  files: Files
  /** Its values as the `spec` of an object, so that a draft can edit them like any setting. */
  object: KubeObject
}

export interface Upgrade {
  name: string
  namespace: string
  /** The revision that was reviewed. */
  revision: number
  /** What to set; no `value` removes it. A list comes whole, and may hold secrets: seal this, and show only paths. */
  values: { path: Path; value?: unknown }[]
  /** "Job migrate (pre-upgrade)". */
  hooks: string[]
}

export const RELEASE_VERSION = 'helm.sh/v3'
const UPGRADE_SECONDS = 300

/** A record holds its chart but no subchart, so a chart that has one is looked for in the configured repositories. */
async function recoverChart({ chart }: Release['record'], entries: readonly ChartsConfig[]): Promise<Files> {
  const { name, version, dependencies } = chart.metadata
  if (dependencies?.length) {
    for (const { url } of entries) {
      try {
        return await pullChart(entries, { url, name, version })
      } catch (error) {
        if (!isProblem(error)) throw error
      }
    }
    throw refusal(
      'chart-unavailable',
      `The chart ${name} ${version} has subcharts, and no repository under "charts" in Trimtab's configuration has it.`,
    )
  }
  const files: Files = new Map(
    [...(chart.templates ?? []), ...(chart.files ?? [])].map((file) => [
      file.name,
      Buffer.from(file.data ?? '', 'base64'),
    ]),
  )
  if (chart.schema) files.set('values.schema.json', Buffer.from(chart.schema, 'base64'))
  return files.set('Chart.yaml', JSON.stringify(chart.metadata)).set('values.yaml', JSON.stringify(chart.values ?? {}))
}

export async function openRelease(secret: Secret, entries: readonly ChartsConfig[]): Promise<Release> {
  // Helm's own base64, inside the Secret's.
  const packed = Buffer.from(Buffer.from(secret.data?.release ?? '', 'base64').toString(), 'base64')
  const text = String(await inflate(packed))
  let record: Release['record']
  try {
    record = recordSchema.parse(JSON.parse(text))
  } catch {
    throw refusal('source-unknown', `Secret ${secret.metadata.name} is not a Helm release that Trimtab can read.`)
  }
  const metadata = { name: secret.metadata.labels?.name ?? record.name, namespace: secret.metadata.namespace }
  const object = { apiVersion: RELEASE_VERSION, kind: 'Release', metadata, spec: record.config ?? {} }
  return { record, object, files: withoutRemoteSchemas(await recoverChart(record, entries)) }
}

/** The caller's own identity, as `send` presents it. */
async function toKubeconfig(caller: Caller): Promise<string> {
  const connection = caller.connection()
  const { cluster, user } = connection.context
  const { authorization = '', ca, cert, key } = await connection.credentials()
  if (caller.impersonate && !caller.user.trim()) throw new Problem(403, 'forbidden', 'There is no user to act as.')
  const own = {
    token: /^Bearer (.*)/.exec(authorization)?.[1],
    username: user.username,
    password: user.password,
    'client-certificate-data': cert?.toString('base64'),
    'client-key-data': key?.toString('base64'),
    ...(caller.impersonate
      ? { as: caller.user, 'as-groups': caller.groups }
      : {
          as: user.as,
          'as-groups': user['as-groups'],
          'as-uid': user['as-uid'],
          'as-user-extra': user['as-user-extra'],
        }),
  }
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'caller',
    contexts: [{ name: 'caller', context: { cluster: 'caller', user: 'caller' } }],
    clusters: [
      {
        name: 'caller',
        cluster: {
          ...cluster,
          'certificate-authority': undefined,
          'certificate-authority-data': ca?.toString('base64'),
        },
      },
    ],
    users: [{ name: 'caller', user: caller.token ? { token: caller.token() } : own }],
  })
}

/** Runs `helm upgrade` as the caller, hooks included, unless the release has moved on. Returns the new revision. */
export async function upgradeRelease(
  caller: Caller,
  upgrade: Upgrade,
  entries: readonly ChartsConfig[],
  description = 'Changed with Trimtab',
): Promise<number> {
  const { name, namespace, revision } = upgrade
  if (settings().readOnly) throw new Problem(403, 'read-only', 'Trimtab was started with --read-only.')
  const labelSelector = `owner=helm,name=${name},status!=superseded`
  const records = await listAll<Secret>(caller, {
    path: `/api/v1/namespaces/${namespace}/secrets`,
    query: { labelSelector },
  })
  const version = ({ metadata }: Secret): number => Number(metadata.labels?.version)
  const secret = records.find((record) => version(record) === revision)
  if (!secret || records.some((record) => version(record) > revision)) {
    throw new Problem(
      409,
      'review-changed',
      `Helm release ${name} is no longer at revision ${revision}. Review the change again.`,
    )
  }
  const { record, files: chart } = await openRelease(secret, entries)
  const wanted = upgrade.values.reduce((all, { path, value }) => put(all, path, value), record.config ?? {})
  const files: Files = new Map([...chart].map(([path, content]) => [`chart/${path}`, content]))
  files.set('values.json', JSON.stringify(wanted)).set('kubeconfig', await toKubeconfig(caller))
  const args = [
    'upgrade',
    `--namespace=${namespace}`,
    '--reset-values',
    '--values=values.json',
    '--history-max=0',
    `--description=${description}`,
    `--timeout=${UPGRADE_SECONDS}s`,
  ]
  // After a live write, server-side apply would fail on the field's other manager, and leave the release failed.
  if (at(record, ['apply_method']) === 'ssa') args.push('--force-conflicts')
  const proxies = Object.fromEntries(Object.entries(process.env).filter(([key]) => /^(https?|no)_proxy$/i.test(key)))
  const { ok, stderr } = await withFiles(files, (cwd) =>
    runProgram('helm', [...args, '--', name, './chart'], {
      cwd,
      env: { ...proxies, HOME: cwd, KUBECONFIG: 'kubeconfig' },
      seconds: 3 * UPGRADE_SECONDS,
    }),
  )
  if (ok) return revision + 1
  // Helm's message may quote a Secret, except for this part.
  const denied = /User "[^"]+" cannot \w+ resource "[^"]+"/.exec(stderr)?.[0]
  if (denied) throw new Problem(403, 'forbidden', `helm upgrade of ${name} was refused: ${denied}.`)
  throw new Problem(
    409,
    'helm-failed',
    `helm upgrade of ${name} failed. See why with: helm history ${name} -n ${namespace}`,
  )
}
