import { consent, joinRedirects, notice, type Redirect, type Warning } from '@/lib/core/changes/plan'
import type { Facts, Read } from '@/lib/core/kube/facts'
import { HPA } from '@/lib/core/kube/kinds'
import { type Hpa, type KubeObject, nameOf } from '@/lib/core/kube/objects'
import { Problem } from '@/lib/core/problem'
import type { Band, Scaled, ScaleQuestion } from '@/lib/core/scaling/answers'
import { scaleBounds } from '@/lib/core/scaling/bounds'
import { expectCount, writeCount } from '@/lib/core/scaling/own-count'
import { listed } from '@/lib/core/words'
import type { Owner } from './owner'

/** Nothing on a workload points at its HPAs, so they are found by their targets. */
export function hpasOf(facts: Facts, { kind, metadata }: KubeObject): Read<Hpa[]> {
  const read = facts.list<Hpa>(HPA, metadata.namespace ?? '')
  const aims = ({ spec }: Hpa): boolean =>
    spec?.scaleTargetRef.kind === kind && spec.scaleTargetRef.name === metadata.name
  return read.gap ? read : { value: read.value.filter(aims) }
}

function bandOf({ kind, metadata, spec }: Hpa): Band {
  return { by: { kind, name: metadata.name }, min: spec?.minReplicas ?? 1, max: spec?.maxReplicas ?? 1 }
}

function unseen(object: KubeObject): Warning {
  const hasActed = object.metadata.managedFields?.some(
    ({ manager, subresource }) => manager === 'kube-controller-manager' && subresource === 'scale',
  )
  const unknown = `Trimtab cannot list autoscalers in ${object.metadata.namespace} as you`
  return hasActed
    ? consent('autoscaler-unknown', `${unknown}, but one has scaled ${nameOf(object)} before and may undo this.`)
    : notice('autoscaler-unknown', `${unknown}. If one targets ${nameOf(object)}, it will undo this.`)
}

/** A count of 0 sticks and switches the HPA off; any other count switches it on again. */
function switchOver(question: ScaleQuestion, scaled: Scaled, band: Band): Redirect {
  const written = writeCount(question, scaled, band.min || 1)
  if (question.wish !== 'start') {
    return joinRedirects(written, { effects: [`${nameOf(band.by)} rests while the count is 0.`] })
  }
  return {
    steps: written.steps.map((step) => ({ ...step, transient: true })),
    warnings: written.warnings,
    effects: [`${nameOf(band.by)} takes over again, between ${band.min} and ${band.max} pods.`],
    expect: [expectCount(scaled.object, { min: band.min, max: band.max })],
  }
}

export const hpa: Owner = {
  band: (facts, object) => hpasOf(facts, object).value?.map(bandOf)[0],

  scaleUnder(question, scaled) {
    const { value: hpas = [], gap } = hpasOf(question.facts, scaled.object)
    if (gap === 'forbidden' || gap === 'unavailable') {
      return joinRedirects(writeCount(question, scaled), { warnings: [unseen(scaled.object)] })
    }
    const [holder] = hpas
    if (!holder) return undefined
    if (typeof question.wish !== 'number') return switchOver(question, scaled, bandOf(holder))
    if (hpas.length > 1) {
      const names = listed(hpas.map(({ metadata }) => metadata.name))
      throw new Problem(409, 'two-autoscalers', `Autoscalers ${names} all target ${nameOf(scaled.object)}. Keep one.`)
    }
    const bounds = { ...bandOf(holder), holder, minPath: '/spec/minReplicas', maxPath: '/spec/maxReplicas' }
    return scaleBounds(question, scaled, bounds, question.wish)
  },
}
