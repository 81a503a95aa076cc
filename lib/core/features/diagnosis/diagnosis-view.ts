import { listWorkloads, ownPods, readApp } from '@/lib/core/features/apps/app'
import { podCounts, workloadRow } from '@/lib/core/features/apps/workload-row'
import { type Happening, madeBy, readEvents } from '@/lib/core/features/events/happening'
import { type Facts, ifReadable, isUnknown } from '@/lib/core/model/facts'
import { POD, SERVICE } from '@/lib/core/model/kinds'
import type { Pod, Workload } from '@/lib/core/model/objects'
import { formatSelector } from '@/lib/core/model/selector'
import type { Target } from '@/lib/core/model/target'
import { emptyService, findStrayServices, serviceRow } from './empty-service'
import { type Finding, RECENT_MS } from './finding'
import { groupFindings, type Sighting, warningIndex } from './findings'
import { eviction, lastChangedAt, podSymptoms } from './pod-causes'
import type { PodScene } from './start-causes'
import { findOutsideRevision } from './suspect'
import { operatorFailure, refusedPods, stuckRollout } from './workload-causes'

export interface DiagnosisView {
  findings: Finding[]
  /** What could not be listed, and may hide a cause. */
  unread: string[]
}

interface Scene extends Omit<PodScene, 'pod'> {
  facts: Facts
  warnings: Happening[]
}

/** A failed pod has been replaced, and lingers: it is past trouble, and soon not worth a word. */
function ofPod(scene: Scene, pod: Pod): Sighting[] {
  const endedAt = pod.status?.phase === 'Failed' ? lastChangedAt(pod) : undefined
  if (endedAt && scene.facts.now - endedAt > RECENT_MS) return []
  return podSymptoms({ ...scene, pod }).map((symptom) => ({
    pod: pod.metadata.name,
    symptom: { ...symptom, endedAt: endedAt ?? symptom.endedAt },
  }))
}

/** A StatefulSet or a DaemonSet deletes an evicted pod at once, which leaves only the event. */
function goneEvictions({ facts, warnings }: Scene, workload: Workload, pods: Pod[]): Sighting[] {
  const made = madeBy(workload)
  return warnings
    .filter((event) => event.reason === 'Evicted' && facts.now - event.lastAt < RECENT_MS && made(event))
    .filter(({ uid }) => workload.kind !== 'Deployment' && !pods.some(({ metadata }) => metadata.uid === uid))
    .map(({ name, message, lastAt }) => ({
      pod: name,
      symptom: { ...eviction(message), since: lastAt, endedAt: lastAt },
    }))
}

function ofWorkload(scene: Scene, workload: Workload, pods: Pod[] | undefined): Sighting[] {
  const refused = refusedPods(workload, pods, scene.warningsOf(workload.kind, workload.metadata.name))
  const found = [
    ...(refused ? [{ symptom: refused }] : []),
    ...(pods ?? []).flatMap((pod) => ofPod(scene, pod)),
    ...goneEvictions(scene, workload, pods ?? []),
  ]
  // A rollout that is stuck for a known cause is not a second problem.
  const explained = found.some(({ symptom }) => !symptom.endedAt && symptom.cause !== 'stuck-rollout')
  const stuck = explained ? undefined : stuckRollout(workload, pods)
  return stuck ? [{ symptom: stuck }, ...found.filter(({ symptom }) => symptom.endedAt)] : found
}

function ofServices(facts: Facts, workload: Workload): Sighting[] {
  const namespace = workload.metadata.namespace ?? ''
  const services = (ifReadable(facts.list(SERVICE, namespace)) ?? []).map(serviceRow)
  const suspects = findStrayServices(services, [workloadRow(workload)]).map(([service]) => service)
  if (suspects.length === 0) return []
  const all = listWorkloads(facts, namespace).map((one) => workloadRow(one))
  return findStrayServices(suspects, [workloadRow(workload), ...all.filter(({ uid }) => uid !== workload.metadata.uid)])
    .filter(([service, { uid }]) => {
      if (uid !== workload.metadata.uid) return false
      const labelSelector = formatSelector({ matchLabels: service.selector })
      return ifReadable(facts.list(POD, namespace, { labelSelector }))?.length === 0
    })
    .map(([service, row]) => ({ symptom: emptyService(service, row) }))
}

/** Why an app is failing: each cause once, with its evidence and the next step. */
export function diagnosisView(facts: Facts, target: Target): DiagnosisView {
  const events = readEvents(facts, target.namespace, 'type=Warning')
  const { root, components, unreadKinds = [] } = readApp(facts, target)
  const warnings = ifReadable(events) ?? []
  const scene = { facts, warnings, warningsOf: warningIndex(warnings) }
  const parts = components.map((component) => ({ ...component, pods: ownPods(facts, component.workload) }))
  const failure = operatorFailure(facts, root, scene.warningsOf(root.kind, root.metadata.name))
  const sightings = parts.flatMap(({ name, workload, pods }) =>
    [...ofWorkload(scene, workload, pods), ...ofServices(facts, workload)].map((sighting) => ({
      ...sighting,
      component: workload === root ? undefined : name,
    })),
  )
  const short = components.map(({ workload }) => podCounts(workload)).some(({ ready, desired }) => ready < desired)
  const unread = [...(parts.some(({ pods }) => !pods) ? ['pods'] : []), ...(events.gap ? ['events'] : [])]
  const findings = groupFindings(facts, target.namespace, [...(failure ? [{ symptom: failure }] : []), ...sightings])
  // An operator writes its workloads' revisions on behalf of whoever changed its resource.
  const outsideRevision = components[0]?.workload === root ? findOutsideRevision(root) : undefined
  return {
    findings: findings.map((finding) => ({ ...finding, outsideRevision })),
    unread: [
      ...unreadKinds,
      ...(short ? unread : []),
      ...(isUnknown(facts.list(SERVICE, target.namespace)) ? ['Services'] : []),
    ],
  }
}
