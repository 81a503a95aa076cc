import type { Happening } from '@/lib/core/features/events/happening'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { VOLUME_CLAIM } from '@/lib/core/model/kinds'
import { findCondition, type Pod } from '@/lib/core/model/objects'
import { listed } from '@/lib/core/model/words'
import { createdAt, type Symptom } from './finding'
import { type Container, listContainers, volumeClaimNames } from '@/lib/core/features/pods/containers'

// Why a pod's containers have not started.

export interface PodScene {
  facts: Pick<Facts, 'now' | 'get'>
  pod: Pod
  /** The warnings about an object, newest first. */
  warningsOf(kind: string, name: string): Happening[]
}

/** A StatefulSet's next pod has the same name, but not the same past. */
export function podWarnings({ pod, warningsOf }: PodScene): Happening[] {
  return warningsOf('Pod', pod.metadata.name).filter(({ uid }) => !uid || uid === pod.metadata.uid)
}

type Rule = [sign: RegExp, words: string, next: string]

const PULL_RULES: Rule[] = [
  [/InvalidImageName/, 'its name is not valid', 'Correct the image’s name.'],
  [/ErrImageNeverPull/, 'it is not on the node, and its pull policy is Never', 'Change the imagePullPolicy.'],
  [/toomanyrequests|429 Too Many/i, 'the registry is limiting pulls', 'Add an image pull secret, or use a mirror.'],
  [
    /unauthorized|denied|authentication required|authorization failed|403 Forbidden|failed to authorize/i,
    'the registry refuses access',
    'Check the repository’s name, and that the pod has an image pull secret for this registry.',
  ],
  [/no match for platform|no matching manifest/, 'it is not built for the node’s platform', 'Publish it for that one.'],
  [/not ?found|manifest unknown/i, 'the registry does not have it', 'Correct the name or tag, or push the image.'],
  [/x509|certificate/, 'the node does not trust the registry', 'Have the registry’s CA added to the nodes.'],
  [
    /no such host|timeout|connection refused|unreachable/i,
    'the node cannot reach the registry',
    'Check the registry’s host name, and the nodes’ DNS, proxy and firewall.',
  ],
]

const SCHEDULING_RULES: Rule[] = [
  [/Insufficient/, 'none has room for its requests', 'Lower the requests, run fewer pods, or add a node.'],
  [/Too many pods/, 'they are full', 'Run fewer pods, or add a node.'],
  [/volume node affinity|volume zone/, 'its volume is in another zone', 'Add a node in the volume’s zone.'],
  [/free ports/, 'its host port is taken', 'Drop the hostPort, or run at most one pod for each node.'],
  [/anti-affinity|topology spread/, 'its rules keep it apart from other pods', 'Relax those rules, or add a node.'],
  [
    /node affinity|node selector/,
    'none matches its node selector or affinity',
    'Correct that, or label a node to match.',
  ],
  [/taint/, 'it does not tolerate their taints', 'Add a toleration, or remove the taint.'],
  [/were unschedulable/, 'they are cordoned', 'Uncordon a node, or add one.'],
]

function explain(rules: Rule[], said: string, what: string, otherwise: string): Pick<Symptom, 'headline' | 'next'> {
  const [, words, next = otherwise] = rules.find(([sign]) => sign.test(said)) ?? []
  return { headline: `${what}${words ? `: ${words}` : ''}.`, next }
}

function missingReference(said: string, { metadata: { namespace } }: Pod): Symptom | undefined {
  const absent = /\b(secret|configmap)s? "([^"]+)" not found/i.exec(said)
  const keyless = /couldn't find key (\S+) in (Secret|ConfigMap) [^/\s]+\/(\S+)/.exec(said)
  const unmapped = /references non-existent (secret|config) key: (\S+)/.exec(said)
  const word = absent?.[1] ?? keyless?.[2] ?? unmapped?.[1]
  if (!word) return undefined
  const secret = word.toLowerCase() === 'secret'
  const kind = secret ? 'Secret' : 'ConfigMap'
  const headline = absent
    ? `${kind} ${absent[2]} does not exist.`
    : keyless
      ? `${kind} ${keyless[3]} has no key ${keyless[1]}.`
      : `A mounted ${kind} has no key ${unmapped?.[2]}.`
  return {
    cause: secret ? 'missing-secret' : 'missing-config-map',
    headline,
    evidence: [said],
    next: `${absent ? `Create it in ${namespace}` : 'Add the key'}, or correct the reference. The pods then start by themselves.`,
  }
}

function unboundVolume({ facts, pod, warningsOf }: PodScene, said: string): Symptom | undefined {
  if (!/persistentvolumeclaim|persistent volumes to bind/i.test(said)) return undefined
  const reads = volumeClaimNames(pod).map((name) => ({
    name,
    ...facts.get(VOLUME_CLAIM, pod.metadata.namespace ?? '', name),
  }))
  const unbound = reads.find((read) => ifReadable(read)?.status?.phase !== 'Bound')
  const { name, gap } = unbound ?? {}
  const value = unbound && ifReadable(unbound)
  if (gap === 'missing') {
    const next = 'Create the claim, or correct its name in the pod’s volumes.'
    return { cause: 'unbound-volume', headline: `Volume claim ${name} does not exist.`, evidence: [said], next }
  }
  const { storageClassName, resources } = value?.spec ?? {}
  const wish = `${resources?.requests?.storage} of ${storageClassName ? `storage class ${storageClassName}` : 'no storage class'}`
  return {
    cause: 'unbound-volume',
    headline: value
      ? `Volume claim ${name} is not bound: nothing has provided ${wish}.`
      : 'A volume claim is not bound.',
    evidence: [name && warningsOf('PersistentVolumeClaim', name)[0]?.message, said],
    next: 'Check that the storage class exists and that its provisioner runs, or create a volume that fits the claim.',
  }
}

function unscheduled(scene: PodScene): Symptom | undefined {
  const { status, reason, message = '' } = findCondition(scene.pod, 'PodScheduled') ?? {}
  if (status !== 'False' || reason !== 'Unschedulable') return undefined
  // What follows is the scheduler's attempt to make room, which repeats the reasons.
  const said = message.replace(/\s*(no new claims to deallocate, )?preemption: .*/s, '')
  const { nodeSelector = {} } = scene.pod.spec ?? {}
  const wanted = Object.entries(nodeSelector).map((pair) => pair.join('='))
  const requests = listContainers(scene.pod).flatMap(({ name, spec }) => {
    const amounts = Object.entries(spec.resources?.requests ?? {}).map((pair) => pair.join(' '))
    return amounts.length > 0 ? `Container ${name} requests ${listed(amounts)}.` : []
  })
  const asked = /Insufficient/.test(said) ? requests : wanted.length > 0 ? [`Node selector: ${wanted.join(', ')}`] : []
  return (
    unboundVolume(scene, said) ?? {
      cause: 'unschedulable',
      ...explain(SCHEDULING_RULES, said, 'No node can take the pod', 'Add a node that meets the pod’s needs.'),
      evidence: [said, ...asked],
    }
  )
}

function notCreated(scene: PodScene, { name, spec, status }: Container): Symptom | undefined {
  const { reason = '', message = '' } = status?.state?.waiting ?? {}
  if (/Image|RegistryUnavailable/.test(reason)) {
    // While it backs off, only an event still has the registry's answer.
    const answer = podWarnings(scene).find(
      (event) => event.container === name && event.message.startsWith('Failed to pull'),
    )
    const said = answer?.message ?? message
    const withoutName = `${reason} ${said.replaceAll(spec.image ?? '', '')}`
    const what = `Image ${spec.image} cannot be pulled`
    const otherwise = 'Check the image’s name and tag, and the pod’s image pull secrets.'
    return { cause: 'image-pull', ...explain(PULL_RULES, withoutName, what, otherwise), evidence: [said] }
  }
  if (!/^CreateContainer/.test(reason)) return undefined
  const asRoot = /runAsNonRoot/.test(message)
  return (
    missingReference(message, scene.pod) ?? {
      cause: asRoot ? 'pod-security' : 'other',
      headline: `Container ${name} ${asRoot ? 'must not run as root, and its image may' : 'cannot be created'}.`,
      evidence: [message],
      next: asRoot ? 'Set a numeric runAsUser other than 0.' : 'Correct the container’s settings.',
    }
  )
}

/** A first mount often fails while the node catches up. */
const SETTLING_MS = 60_000

function notSetUp(scene: PodScene): Symptom | undefined {
  const { facts, pod } = scene
  const pastSetUp = listContainers(pod).some(({ status }) => status?.containerID)
  if (pastSetUp || findCondition(pod, 'PodReadyToStartContainers')?.status === 'True') return undefined
  const warnings = podWarnings(scene)
  const mounts = warnings.filter(({ reason }) => /^Failed(Mount|AttachVolume|MapVolume)$/.test(reason))
  const missing = mounts.map(({ message }) => missingReference(message, pod)).find(Boolean)
  if (missing || facts.now - (createdAt(pod) ?? 0) < SETTLING_MS) return missing
  if (mounts.length > 0) {
    const next = 'Check that no other node holds the volume, and that the storage driver runs on this one.'
    const evidence = mounts.slice(0, 2).map(({ message }) => message)
    return { cause: 'unbound-volume', headline: 'A volume cannot be mounted.', evidence, next }
  }
  const sandbox = warnings.find(({ reason }) => reason === 'FailedCreatePodSandBox')
  const next = 'Ask the cluster’s administrator to check the node’s network plugin and runtime.'
  return sandbox && { cause: 'other', headline: 'The node cannot set up the pod.', evidence: [sandbox.message], next }
}

export function startSymptoms(scene: PodScene): Symptom[] {
  const ofContainers = listContainers(scene.pod).flatMap((container) => notCreated(scene, container) ?? [])
  const found = ofContainers.length > 0 ? ofContainers : [unscheduled(scene) ?? notSetUp(scene) ?? []].flat()
  return found.map((symptom) => ({ since: createdAt(scene.pod), ...symptom }))
}
