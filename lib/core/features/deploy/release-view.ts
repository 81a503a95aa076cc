import type { V1EnvVarSource } from '@kubernetes/client-node'
import { readApp } from '@/lib/core/features/apps/app'
import { type Control, planControl } from '@/lib/core/features/changes/control'
import { readOwnerChain } from '@/lib/core/model/chain'
import { type Facts, ifReadable, isUnknown } from '@/lib/core/model/facts'
import { CONFIG_MAP, VOLUME_CLAIM } from '@/lib/core/model/kinds'
import { type KubeObject, type ObjectRef, refOf, type Wire, type Workload } from '@/lib/core/model/objects'
import { ask } from '@/lib/core/model/owner'
import { isProblem } from '@/lib/core/model/problem'
import type { Target } from '@/lib/core/model/target'
import { DATA_VOLUME, locateFiles } from './attach-mounts'
import { attachedName } from './made-for'
import { type Container, listContainers } from './container-edits'
import { readDeployNote } from './deploy-annotation'
import { remove } from './intents'
import { planRelease } from './plan-release'
import { readReferences, type Reference } from './references'
import { describeDifferences, readRevisions } from './revisions'

const MAX_REVISIONS = 10

export interface ContainerView {
  name: string
  image: string
  cpu?: string
  memory?: string
  cpuLimit?: string
  memoryLimit?: string
  init: boolean
  /** Names only: `envView` has the values. */
  env: string[]
  /** Those of `env` that are kept in the app's own Secret. */
  secrets: string[]
  command?: string[]
  args?: string[]
  pullSecret?: string
  /** Its own config files. The text is absent where it cannot be read. */
  files: { path: string; text?: string }[]
  volumePath?: string
  volumeSize?: string
}

export interface OperatedView {
  name: string
  /** Only the settings that it takes. */
  values: Record<string, string>
  change: Control
}

export interface ReleaseView {
  root: ObjectRef
  /** The template, if the app was deployed with Trimtab. Only then can it be removed. */
  template?: string
  remove?: Control
  /** None where an operator sets them. */
  containers: ContainerView[]
  change?: Control
  /** The components whose release goes to their operator's resource. */
  operated: OperatedView[]
  revisionsUnknown?: boolean
  /** Newest first. */
  revisions: { revision: number; createdAt?: string; images: string[]; differences: string[] }[]
  /** Of all its components. */
  references: Reference[]
  emptyDirs: string[]
}

function containerView(facts: Facts, workload: Workload, container: Container, init: boolean): ContainerView {
  const { name, image = '', resources, env = [], command, args, volumeMounts = [] } = container
  const { requests = {}, limits = {} } = resources ?? {}
  const { namespace } = refOf(workload)
  const { configMap = '', keys } = locateFiles(workload, container)
  const texts = ifReadable(facts.get(CONFIG_MAP, namespace, configMap))?.data
  const volumePath = volumeMounts.find((mount) => mount.name === DATA_VOLUME)?.mountPath
  const claim = volumePath ? ifReadable(facts.get(VOLUME_CLAIM, namespace, attachedName(workload, 'data'))) : undefined
  const ownSecret = attachedName(workload, 'secrets')
  return {
    name,
    init,
    image,
    cpu: requests.cpu,
    memory: requests.memory,
    cpuLimit: limits.cpu,
    memoryLimit: limits.memory,
    env: [...new Set(env.map((entry) => entry.name))],
    secrets: env.flatMap((entry) => (entry.valueFrom?.secretKeyRef?.name === ownSecret ? entry.name : [])),
    command,
    args,
    pullSecret: workload.spec?.template.spec?.imagePullSecrets?.map((secret) => secret.name).join(', '),
    files: [...keys].map(([path, key]) => ({ path, text: texts?.[key] })),
    volumePath,
    volumeSize: claim?.spec?.resources?.requests?.storage,
  }
}

/** The workload that a release edits. If an owner cannot tell, the control says why. */
function findReleased(facts: Facts, { root, components }: ReturnType<typeof readApp>): Workload | undefined {
  const workload = components.find((component) => component.workload === root)?.workload
  if (!workload) return undefined
  try {
    return ask(facts, (owner) => owner.deliver?.(facts, workload))?.history ?? workload
  } catch (error) {
    if (!isProblem(error)) throw error
    return workload
  }
}

function releaseControl(facts: Facts, root: KubeObject, settings: Parameters<typeof planRelease>[2]): Control {
  const probe = { type: 'configure', target: refOf(root), settings }
  return planControl(facts, () => planRelease(facts, readOwnerChain(facts, root), settings), probe)
}

function listOperated(facts: Facts, root: KubeObject): OperatedView[] {
  return (ask(facts, (owner) => owner.containers?.(facts, root)) ?? []).map(({ name, image, resources, settable }) => {
    const { requests, limits } = resources ?? {}
    const all = {
      image,
      cpu: requests?.cpu,
      cpuLimit: limits?.cpu,
      memory: requests?.memory,
      memoryLimit: limits?.memory,
    }
    const values = Object.entries(all).flatMap(([key, value]) =>
      settable.includes(key) ? [[key, String(value ?? '')]] : [],
    )
    const trial = settable.includes('image') ? { image: `${image}-next` } : { cpu: '1m' }
    const change = releaseControl(facts, root, { container: name, ...trial })
    return { name, values: Object.fromEntries(values), change }
  })
}

function listEmptyDirs(workloads: Workload[]): string[] {
  const paths = workloads.flatMap(({ spec }) =>
    listContainers(spec?.template)
      .flatMap(({ container }) => container.volumeMounts ?? [])
      .filter((mount) => spec?.template.spec?.volumes?.some(({ name, emptyDir }) => emptyDir && name === mount.name))
      .map(({ mountPath }) => mountPath),
  )
  return [...new Set(paths)]
}

export function releaseView(facts: Facts, target: Target): ReleaseView {
  const app = readApp(facts, target)
  const { root, components } = app
  const ref = refOf(root)
  const template = readDeployNote(root)?.template
  const workload = findReleased(facts, app)
  const containers = listContainers(workload?.spec?.template).map(({ container, init }) =>
    containerView(facts, workload!, container, init),
  )
  const [first] = containers
  const read = workload && readRevisions(facts, workload)
  const revisions = (read && ifReadable(read)) ?? []
  return {
    root: ref,
    template,
    remove:
      template === undefined
        ? undefined
        : planControl(facts, () => remove.plan({ type: 'remove', target: ref }, facts)),
    containers,
    operated: listOperated(facts, root),
    change: first && releaseControl(facts, root, { container: first.name, image: `${first.image}-next` }),
    revisionsUnknown: read && isUnknown(read),
    revisions: revisions.slice(0, MAX_REVISIONS).map(({ revision, createdAt, template: pod }, index) => ({
      revision,
      createdAt,
      images: pod.spec?.containers.map(({ image = '' }) => image) ?? [],
      differences: revisions[index + 1] ? describeDifferences(revisions[index + 1]!.template, pod) : [],
    })),
    references: readReferences(
      facts,
      ref.namespace,
      components.map((component) => component.workload),
    ),
    emptyDirs: listEmptyDirs(components.map((component) => component.workload)),
  }
}

function describeSource({ secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef }: Wire<V1EnvVarSource>): string {
  const key = secretKeyRef ?? configMapKeyRef
  if (key) return `key ${key.key} of ${secretKeyRef ? 'Secret' : 'ConfigMap'} ${key.name}`
  return `the pod’s ${fieldRef?.fieldPath ?? resourceFieldRef?.resource ?? 'volume'}`
}

/** By container, then by variable: its value, or where that comes from. */
export type EnvView = Record<string, Record<string, { value?: string; from?: string }>>

/** What `kubectl get` would show the caller. A page asks for it only when someone reveals the values. */
export function envView(facts: Facts, target: Target): EnvView {
  const containers = listContainers(findReleased(facts, readApp(facts, target))?.spec?.template)
  return Object.fromEntries(
    containers.map(({ container: { name, env = [] } }) => [
      name,
      Object.fromEntries(
        env.map(({ name, value = '', valueFrom }) => [
          name,
          valueFrom ? { from: describeSource(valueFrom) } : { value },
        ]),
      ),
    ]),
  )
}
