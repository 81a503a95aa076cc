import type { V1PodSpec } from '@kubernetes/client-node'
import { required } from '@/lib/core/model/facts'
import { fingerprint } from '@/lib/core/model/fingerprint'
import { CONFIG_MAP, DEPLOYMENT, isKind, type Kind, VOLUME_CLAIM } from '@/lib/core/model/kinds'
import { nameOf, refOf, type Wire, type Workload } from '@/lib/core/model/objects'
import { consent, notice, type Warning } from '@/lib/core/model/plan'
import { parseQuantity } from '@/lib/core/model/quantity'
import { containerAt, create, edit, type Job, POD, readOwn, refuse, say } from './attach-job'
import type { Attachments } from './attachment-fields'
import type { Container } from './container-edits'
import { attachedName } from './made-for'

const SCC: Kind = { group: 'security.openshift.io', kind: 'SecurityContextConstraints' }
const MAX_FILE_BYTES = 900 * 1024

type Volume = NonNullable<Wire<V1PodSpec>['volumes']>[number]
type Mount = NonNullable<Container['volumeMounts']>[number]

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
export function attachFiles(job: Job): void {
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

export function attachVolume(job: Job): void {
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
