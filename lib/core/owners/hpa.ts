import { findHpas, scaleBounds } from '@/lib/core/features/scaling/bounds'
import { expectCount, writeCount } from '@/lib/core/features/scaling/own-count'
import type { Band, Scaled, ScaleQuestion } from '@/lib/core/features/scaling/owner-rules'
import { ifReadable, isUnknown } from '@/lib/core/model/facts'
import { type Hpa, type KubeObject, nameOf } from '@/lib/core/model/objects'
import type { Owner } from '@/lib/core/model/owner'
import { consent, joinRedirects, notice, type Redirect, type Warning } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { listed } from '@/lib/core/model/words'

function toBand({ kind, metadata, spec }: Hpa): Band {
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
  band: (facts, object) => ifReadable(findHpas(facts, object))?.map(toBand)[0],

  scaleUnder(question, scaled) {
    const found = findHpas(question.facts, scaled.object)
    const hpas = ifReadable(found) ?? []
    if (isUnknown(found)) {
      return joinRedirects(writeCount(question, scaled), { warnings: [unseen(scaled.object)] })
    }
    const [holder] = hpas
    if (!holder) return undefined
    if (typeof question.wish !== 'number') return switchOver(question, scaled, toBand(holder))
    if (hpas.length > 1) {
      const names = listed(hpas.map(({ metadata }) => metadata.name))
      throw new Problem(409, 'two-autoscalers', `Autoscalers ${names} all target ${nameOf(scaled.object)}. Keep one.`)
    }
    const bounds = { ...toBand(holder), holder, minPath: '/spec/minReplicas', maxPath: '/spec/maxReplicas' }
    return scaleBounds(question, scaled, bounds, question.wish)
  },
}
