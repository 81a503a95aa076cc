import { exportAutoscaler } from '@/lib/core/features/autoscaling/formats/export'
import { findScaledResource } from '@/lib/core/features/scaling/bounds'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { HPA } from '@/lib/core/model/kinds'
import { type Hpa, type KubeObject, nameOf, refOf, type Workload } from '@/lib/core/model/objects'
import type { Check, CreateStep, PatchStep } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { withDefaults } from './defaults'
import { type Autoscaler, compact, hpaSpec, type Spec } from './spec'
import { editsBetween } from './spec-edits'

/** An HPA as a manifest, with another policy in place of its own. */
export function manifestWith({ apiVersion, kind, metadata, spec: own }: Hpa, spec: Spec): Autoscaler {
  const { name, namespace, labels, annotations } = metadata
  const whole = { scaleTargetRef: own?.scaleTargetRef, ...spec }
  return compact({ apiVersion, kind, metadata: { name, namespace, labels, annotations }, spec: whole }) as Autoscaler
}

/** Both sides get the server's defaults, so that leaving one out is no change. */
export function patchHpa(hpa: Hpa, spec: Spec): PatchStep {
  const edits = editsBetween(withDefaults(hpaSpec(hpa)), withDefaults(spec), '/spec')
  return { verb: 'patch', object: hpa, edits, terraform: exportAutoscaler(manifestWith(hpa, spec), 'terraform').text }
}

/** Named after the workload, unless another workload's HPA has that name. */
export function newHpa(facts: Facts, workload: Workload, spec: Spec): Autoscaler {
  const { apiVersion, kind, namespace, name } = refOf(findScaledResource(facts, workload) ?? workload)
  const served = facts.resource(HPA)?.apiVersion
  if (served !== 'autoscaling/v2' && served !== 'autoscaling/v2beta2') {
    throw new Problem(409, 'not-served', 'This cluster serves neither autoscaling/v2 nor autoscaling/v2beta2.')
  }
  const taken = new Set(ifReadable(facts.list(HPA, namespace))?.map(({ metadata }) => metadata.name))
  let free = name
  for (let count = 2; taken.has(free); count++) free = `${name.slice(0, 240)}-${count}`
  return compact({
    apiVersion: served,
    kind: 'HorizontalPodAutoscaler',
    metadata: { name: free, namespace },
    spec: { scaleTargetRef: { apiVersion, kind, name }, ...spec },
  })
}

export function createHpa(facts: Facts, workload: Workload, spec: Spec): CreateStep {
  const object = newHpa(facts, workload, spec)
  return { verb: 'create', object, terraform: exportAutoscaler(object, 'terraform').text }
}

/** The controller has looked at the HPA and found its workload. */
export function expectAdopted(hpa: KubeObject): Check {
  const able = (status: string): unknown => ({ status: { conditions: [{ type: 'AbleToScale', status }] } })
  return {
    type: 'holds',
    object: refOf(hpa),
    holds: able('True'),
    waiting: 'Waiting for the controller’s first check.',
    blocked: [{ holds: able('False'), message: `${nameOf(hpa)} cannot find or scale its workload.` }],
  }
}
