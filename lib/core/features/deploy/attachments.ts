import type { V1PodSpec } from '@kubernetes/client-node'
import { dequal } from 'dequal'
import { z } from 'zod'
import { type Facts, optional, required } from '@/lib/core/model/facts'
import { fingerprint } from '@/lib/core/model/fingerprint'
import { CONFIG_MAP, DEPLOYMENT, isKind, type Kind, SECRET, VOLUME_CLAIM } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, refOf, type Wire, type Workload } from '@/lib/core/model/objects'
import { consent, type Edits, notice, type Warning, type WriteStep } from '@/lib/core/model/plan'
import { pointer, valueAt, withValues } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { parseQuantity } from '@/lib/core/model/quantity'
import { nameSchema } from '@/lib/core/model/target'
import { listed } from '@/lib/core/model/words'
import type { Container } from './container-edits'
import { listUses } from './references'
import {
  envSchema,
  envValueSchema,
  filesSchema,
  fileTextSchema,
  keyRefSchema,
  memorySchema,
  mountPathSchema,
  wordsSchema,
} from './value-rules'

// What a container has besides its image: secrets, files, a volume, a command. A deploy and a release both add them here.

/** A label on the Secret, ConfigMaps and claim that were made for a workload. It is a stored format. */
export const MADE_FOR = 'trimtab.dev/made-for'
/** Counts a Secret's edits. The pod template repeats it, so that pods restart and no digest of a value is shown. */
const REVISION = pointer('metadata', 'annotations', 'trimtab.dev/revision')
const SEEN_REVISIONS = pointer('spec', 'template', 'metadata', 'annotations', 'trimtab.dev/secret-revisions')
const SCC: Kind = { group: 'security.openshift.io', kind: 'SecurityContextConstraints' }
const POD = '/spec/template/spec'
const MAX_FILE_BYTES = 900 * 1024

export const attachmentFields = {
  secrets: envSchema(envValueSchema.nullable())
    .optional()
    .describe('Variables to keep in the app’s own Secret; null removes one.'),
  secretRefs: envSchema(keyRefSchema.nullable())
    .optional()
    .describe('Variables from existing Secrets, each as SECRET/KEY; null removes one.'),
  secretKeys: z
    .record(z.string(), envValueSchema, 'Give a map of SECRET/KEY to values.')
    .refine(
      (keys) =>
        Object.keys(keys).length <= 200 && Object.keys(keys).every((key) => keyRefSchema.safeParse(key).data === key),
      'Name up to 200 keys, each as SECRET/KEY.',
    )
    .optional()
    .describe('New values for keys of Secrets that the app refers to, by SECRET/KEY.'),
  files: filesSchema(fileTextSchema.nullable())
    .optional()
    .describe('Text by path; null removes a file, and the others stay.'),
  volumePath: mountPathSchema
    .nullable()
    .optional()
    .describe('Where its volume is mounted; null unmounts it and keeps the data.'),
  volumeSize: memorySchema.optional(),
  storageClass: nameSchema.optional().describe('For a new volume.'),
  command: wordsSchema.nullable().optional().describe('Null is the image’s own.'),
  args: wordsSchema.nullable().optional(),
  pullSecret: nameSchema.nullable().optional().describe('The one Secret to pull images with.'),
}

export type Attachments = z.infer<z.ZodObject<typeof attachmentFields>>

/** A workload on its way to what was asked, and what must be written before it. */
export interface Attached {
  workload: Workload
  steps: WriteStep[]
  phrases: string[]
  warnings: Warning[]
}

interface Job extends Attached {
  facts: Facts
  /** The container's path in the workload. */
  at: string
  wanted: Attachments
  /** `values` in a deploy, `settings` afterwards. */
  input: string
}

type Volume = NonNullable<Wire<V1PodSpec>['volumes']>[number]
type Mount = NonNullable<Container['volumeMounts']>[number]

/** Short enough for a label. */
export function madeForValue({ kind, metadata: { name } }: KubeObject): string {
  return `${kind.toLowerCase()}-${name.slice(0, 40)}-${fingerprint(name)}`
}

export function isMadeFor(object: KubeObject, workload: KubeObject): boolean {
  return object.metadata.labels?.[MADE_FOR] === madeForValue(workload)
}

export function attachedName({ metadata }: KubeObject, part: 'secrets' | 'data' | `files-${string}`): string {
  return `${metadata.name}-${part}`
}

function refuse({ input }: Job, key: keyof Attachments, message: string): never {
  throw new Problem(400, 'bad-input', `${input}.${key}: ${message}`, { field: `${input}.${key}` })
}

function containerAt(workload: Workload, at: string): Container {
  return valueAt(workload, at) as Container
}

function edit(job: Job, edits: Edits): void {
  const emptied = Object.entries(edits).map(([path, value]) => [
    path,
    dequal(value, []) ? undefined : (value ?? undefined),
  ])
  job.workload = withValues(job.workload, Object.fromEntries(emptied))
}

/** A deploy makes all anew. Someone who can only request a change need not read it: whoever approves plans it again. */
function readExisting<T extends KubeObject>(job: Job, kind: Kind<T>, name: string): T | undefined {
  const { facts, workload } = job
  const { namespace } = refOf(workload)
  if (!workload.metadata.uid) return undefined
  const read = facts.get(kind, namespace, name)
  if (read.gap === 'forbidden' && !facts.can({ verb: 'patch', kind, namespace, name })) return undefined
  return optional(read, `${kind.kind} ${name} in ${namespace}`)
}

function readOwn<T extends KubeObject>(job: Job, kind: Kind<T>, name: string): T | undefined {
  const found = readExisting(job, kind, name)
  if (!found || isMadeFor(found, job.workload)) return found
  throw new Problem(
    409,
    'name-taken',
    `${nameOf(found)} exists, and Trimtab did not make it for ${nameOf(job.workload)}. Rename it first.`,
  )
}

function create(job: Job, { kind }: Kind, name: string, content: object, own = true): void {
  const labels = own ? { [MADE_FOR]: madeForValue(job.workload) } : undefined
  const metadata = { namespace: job.workload.metadata.namespace, name, labels }
  job.steps.push({ verb: 'create', object: { apiVersion: 'v1', kind, metadata, ...content } })
}

function say(job: Job, map: Record<string, unknown>, set: string, unset: string): void {
  for (const [verb, gone] of [
    [set, false],
    [unset, true],
  ] as const) {
    const names = Object.keys(map).filter((name) => (map[name] === null) === gone)
    if (names.length > 0) job.phrases.push(`${verb} ${listed(names)}`)
  }
}

function writeSecret(job: Job, name: string, values: Map<string, string | null>, own: boolean): void {
  const live = own ? readOwn(job, SECRET, name) : readExisting(job, SECRET, name)
  const data = [...values].map(
    ([key, value]) => [key, value === null ? undefined : Buffer.from(value).toString('base64')] as const,
  )
  if (!live) {
    const given = data.filter(([, value]) => value !== undefined)
    if (given.length > 0) create(job, SECRET, name, { type: 'Opaque', data: Object.fromEntries(given) }, own)
    return
  }
  const changed = data.filter(([key, value]) => valueAt(live, pointer('data', key)) !== value)
  const revision = (Number(valueAt(live, REVISION)) || 0) + Number(changed.length > 0)
  const edits = Object.fromEntries(changed.map(([key, value]) => [pointer('data', key), value]))
  if (changed.length > 0)
    job.steps.push({ verb: 'patch', object: live, edits: { ...edits, [REVISION]: String(revision) } })
  const seen = new URLSearchParams(String(valueAt(job.workload, SEEN_REVISIONS) ?? ''))
  seen.set(name, String(revision))
  if (revision > 0) edit(job, { [SEEN_REVISIONS]: seen.toString() })
}

function attachSecrets(job: Job): void {
  const { secrets = {}, secretRefs = {}, secretKeys = {} } = job.wanted
  const own = attachedName(job.workload, 'secrets')
  const twice = Object.keys(secrets).find((name) => Object.hasOwn(secretRefs, name))
  if (twice) refuse(job, 'secretRefs', `${twice} is also given as a secret value. Keep one.`)
  // The own Secret serves every container, so only the first uses bare names as keys.
  const prefix = job.at === `${POD}/containers/0` ? '' : `${containerAt(job.workload, job.at).name}.`
  const sources = new Map([
    ...Object.entries(secrets).map(
      ([name, value]) => [name, value === null ? null : `${own}/${prefix}${name}`] as const,
    ),
    ...Object.entries(secretRefs),
  ])
  const { env: old = [] } = containerAt(job.workload, job.at)
  const added = [...sources.keys()]
    .filter((name) => !old.some((entry) => entry.name === name))
    .map((name) => ({ name }))
  // New ones go first, since a variable can refer only to those before it.
  const env = [...added, ...old].flatMap((entry) => {
    const source = sources.get(entry.name)
    if (!source) return source === null ? [] : entry
    const [name, key] = source.split('/')
    return { name: entry.name, valueFrom: { secretKeyRef: { name, key } } }
  })
  edit(job, { [`${job.at}/env`]: env })

  const writes = new Map([[own, new Map(Object.entries(secrets).map(([name, value]) => [prefix + name, value]))]])
  for (const [source, value] of Object.entries(secretKeys)) {
    const [name = '', key = ''] = source.split('/')
    if (!listUses(job.workload).some((use) => use.kind === SECRET && use.name === name))
      refuse(job, 'secretKeys', `${nameOf(job.workload)} does not refer to Secret ${name}.`)
    writes.set(name, (writes.get(name) ?? new Map()).set(key, value))
    if (name !== own)
      job.warnings.push(
        notice(
          'shared-secret',
          `Whatever else reads Secret ${name} gets the new value too, at the latest when it restarts.`,
        ),
      )
  }
  for (const [name, values] of writes)
    if (values.size > 0) writeSecret(job, name, values, name === own && Object.keys(secrets).length > 0)
  say(job, secrets, 'set secret', 'unset secret')
  say(job, secretRefs, 'refer to a Secret for', 'unset')
  say(job, secretKeys, 'replace', '')
}

/** Gives the container just these mounts of a volume, which goes once nothing mounts it. */
function remount(job: Job, key: keyof Attachments, volume: Volume, mounts: Omit<Mount, 'name'>[]): void {
  const { name } = volume
  const others = (containerAt(job.workload, job.at).volumeMounts ?? []).filter((mount) => mount.name !== name)
  const clash = mounts.find(({ mountPath }) => others.some((other) => other.mountPath === mountPath))
  if (clash) refuse(job, key, `Something else is mounted at ${clash.mountPath}. Choose another path.`)
  const place = Math.max(
    0,
    containerAt(job.workload, job.at).volumeMounts?.findIndex((mount) => mount.name === name) ?? 0,
  )
  edit(job, { [`${job.at}/volumeMounts`]: others.toSpliced(place, 0, ...mounts.map((mount) => ({ name, ...mount }))) })
  const { volumes = [], containers, initContainers = [] } = job.workload.spec!.template.spec!
  const isUsed = [...containers, ...initContainers].some(({ volumeMounts }) =>
    volumeMounts?.some((mount) => mount.name === name),
  )
  const index = volumes.findIndex((other) => other.name === name)
  edit(job, {
    [`${POD}/volumes`]: volumes.toSpliced(index < 0 ? volumes.length : index, 1, ...(isUsed ? [volume] : [])),
  })
}

function filesVolumeName({ name }: Container): string {
  return `trimtab-files-${name}`.slice(0, 63).replace(/-+$/, '')
}

/** The ConfigMap that holds a container's own files, and its key for each path. */
export function locateFiles(
  workload: Workload,
  container: Container,
): { configMap?: string; keys: Map<string, string> } {
  const name = filesVolumeName(container)
  const mounts = container.volumeMounts?.filter((mount) => mount.name === name) ?? []
  return {
    configMap: workload.spec?.template.spec?.volumes?.find((volume) => volume.name === name)?.configMap?.name,
    keys: new Map(mounts.map(({ mountPath, subPath = '' }) => [mountPath, subPath])),
  }
}

/** Each set of files has a ConfigMap of its own, so old pods keep theirs and a rollback brings them back. */
function attachFiles(job: Job): void {
  const { files: wanted = {} } = job.wanted
  if (Object.keys(wanted).length === 0) return
  const container = containerAt(job.workload, job.at)
  const { configMap = '', keys } = locateFiles(job.workload, container)
  const kept = [...keys].filter(([path]) => !Object.hasOwn(wanted, path))
  const { data: old = {} } =
    kept.length > 0
      ? required(job.facts.get(CONFIG_MAP, refOf(job.workload).namespace, configMap), `ConfigMap ${configMap}`)
      : {}
  const texts: Record<string, string | null> = {
    ...Object.fromEntries(kept.map(([path, key]) => [path, old[key] ?? ''])),
    ...wanted,
  }
  const paths = Object.keys(texts)
    .filter((path) => texts[path] !== null)
    .sort()
  const inside = paths.find((path) => paths.some((other) => other.startsWith(`${path}/`)))
  if (inside) refuse(job, 'files', `${inside} cannot be both a file and a folder.`)
  const keyFor = (path: string): string =>
    `${fingerprint(path)}-${path
      .split('/')
      .at(-1)!
      .replace(/[^\w.-]/g, '_')
      .slice(-200)}`
  const data = Object.fromEntries(paths.map((path) => [keyFor(path), texts[path]]))
  const whole = JSON.stringify(data)
  if (Buffer.byteLength(whole) > MAX_FILE_BYTES)
    refuse(job, 'files', `Together the files are at most ${MAX_FILE_BYTES / 1024} KiB.`)
  const name = attachedName(job.workload, `files-${fingerprint(whole)}`)
  const live = paths.length > 0 ? readOwn(job, CONFIG_MAP, name) : undefined
  if (live) job.steps.push({ verb: 'patch', object: live, edits: { '/data': data } })
  else if (paths.length > 0) create(job, CONFIG_MAP, name, { data })
  const mounts = paths.map((path) => ({ mountPath: path, subPath: keyFor(path), readOnly: true }))
  remount(job, 'files', { name: filesVolumeName(container), configMap: { name, defaultMode: 0o644 } }, mounts)
  const keyed = paths.find((path) => texts[path]!.includes('PRIVATE KEY-----') && Object.hasOwn(wanted, path))
  if (keyed)
    job.warnings.push(
      consent('key-in-file', `${keyed} holds a private key, and whoever may read ConfigMaps can read it.`),
    )
  say(job, wanted, 'write', 'remove')
}

export const DATA_VOLUME = 'trimtab-data'

function attachVolume(job: Job): void {
  const { volumePath, volumeSize, storageClass } = job.wanted
  if (volumePath === undefined && !volumeSize && !storageClass) return
  const claimName = attachedName(job.workload, 'data')
  const volume = { name: DATA_VOLUME, persistentVolumeClaim: { claimName } }
  if (volumePath === null) {
    job.phrases.push('unmount the volume, keeping its data,')
    return remount(job, 'volumePath', volume, [])
  }
  if (!isKind(job.workload, DEPLOYMENT))
    refuse(job, 'volumePath', `The pods of a ${job.workload.kind} cannot share one volume. Edit its manifest.`)
  const live = readOwn(job, VOLUME_CLAIM, claimName)
  if (live) {
    const size = live.spec?.resources?.requests?.storage
    const growth = volumeSize ? parseQuantity(volumeSize)! - (parseQuantity(size) ?? 0) : 0
    if (growth < 0) refuse(job, 'volumeSize', `A volume cannot shrink, and this one has ${size}.`)
    if (storageClass && storageClass !== live.spec?.storageClassName)
      refuse(job, 'storageClass', 'A volume keeps the class that it was made with.')
    if (growth > 0)
      job.steps.push({ verb: 'patch', object: live, edits: { '/spec/resources/requests/storage': volumeSize } })
    if (volumeSize) job.phrases.push(`set the volume’s size to ${volumeSize}`)
  } else {
    if (!volumePath) refuse(job, 'volumePath', 'Say where the volume is mounted, such as /data.')
    const resources = { requests: { storage: volumeSize ?? '1Gi' } }
    create(job, VOLUME_CLAIM, claimName, {
      spec: { accessModes: ['ReadWriteOnce'], storageClassName: storageClass, resources },
    })
  }
  if (!volumePath) return
  remount(job, 'volumePath', volume, [{ mountPath: volumePath }])
  const { securityContext } = job.workload.spec!.template.spec!
  // A new volume is root's until it is given to a group; OpenShift picks that itself. A rolling update would wait for ever for the old pod to let go.
  const fsGroup =
    securityContext?.fsGroup ?? (job.facts.resource(SCC) ? undefined : (securityContext?.runAsUser ?? 1000))
  edit(job, { '/spec/strategy': { type: 'Recreate' }, [`${POD}/securityContext/fsGroup`]: fsGroup })
  job.phrases.push(`mount a volume at ${volumePath}`)
  if ((job.workload.spec?.replicas ?? 1) > 1) job.warnings.push(sharedVolume(job.workload))
}

export function sharedVolume(workload: Workload): Warning {
  return notice(
    'shared-volume',
    `All pods of ${nameOf(workload)} share one volume, which one node mounts at a time. Those on other nodes will not start.`,
  )
}

/** `at` is the container's path. The workload has no uid while it is still to be deployed. */
export function attach(
  facts: Facts,
  workload: Workload,
  at: string,
  wanted: Attachments & { env?: unknown },
): Attached {
  const job: Job = {
    facts,
    workload,
    at,
    wanted,
    input: workload.metadata.uid ? 'settings' : 'values',
    steps: [],
    phrases: [],
    warnings: [],
  }
  for (const key of ['secrets', 'secretRefs'] as const) {
    const twice = Object.keys(wanted[key] ?? {}).find((name) => valueAt(wanted.env, pointer(name)) !== undefined)
    if (twice) refuse(job, key, `${twice} is also given as a plain variable. Keep one.`)
  }
  const { command, args, pullSecret } = wanted
  const plain = [
    ['the command', `${at}/command`, command],
    ['the arguments', `${at}/args`, args],
    ['the pull secret', `${POD}/imagePullSecrets`, pullSecret && [{ name: pullSecret }]],
  ] as const
  for (const [words, path, value] of plain) {
    if (value === undefined) continue
    edit(job, { [path]: value })
    job.phrases.push(`${value?.length ? 'set' : 'remove'} ${words}`)
  }
  attachSecrets(job)
  attachFiles(job)
  attachVolume(job)
  return { workload: job.workload, steps: job.steps, phrases: job.phrases, warnings: job.warnings }
}
