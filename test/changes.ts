// Makes changes as the routes and actions do, against a real control plane.
import { afterAll, expect } from 'vitest'
import { parseInput } from '@/lib/core/model/problem'
import type { ChangeState } from '@/lib/core/model/progress'
import { intentSchema, type ViewName, VIEWS } from '@/lib/core/registry'
import { createEngine, type Engine } from '@/lib/engine/engine'
import { settings } from '@/lib/engine/runtime/settings'
import { permittedReview } from '@/lib/server/api/changes'
import { partsFromSettings } from '@/lib/server/engine'
import { callerFor } from './caller'
import { eventually } from './cluster'

export function targetOf({ apiVersion, kind, metadata: { namespace, name } }: any) {
  return { apiVersion, kind, namespace, name }
}

const engines = new Map<string, Engine>()
afterAll(() => engines.forEach((one) => one.close()))

/** One engine for each state folder. */
function sharedEngine() {
  const { stateDir } = settings()
  if (!engines.has(stateDir)) engines.set(stateDir, createEngine({ ...partsFromSettings(), connect: undefined }))
  return engines.get(stateDir)!
}

/** Trimtab as the user of a kubeconfig. Refusals are thrown Problems. */
export async function portalFor(kubeconfig: string, own?: Engine) {
  const engine = () => own ?? sharedEngine()
  const caller = await callerFor(kubeconfig)
  const review = async (intent: object) =>
    permittedReview(await engine().review(caller, { intent: parseInput(intentSchema, intent) }))
  const apply = async (intent: object) => engine().apply(caller, { intent: parseInput(intentSchema, intent) })

  /** Waits for a change to reach a state. */
  const reaches = ({ id }: { id: string }, state: ChangeState = 'done') =>
    eventually(async () => {
      const change = await engine().getChange(caller, id)
      if (change.state !== state)
        throw new Error(`"${change.summary}" is ${change.state}, not ${state}: ${change.message}`)
      return change
    })

  /** Reviews, consents to every warning, applies with the review's hash, and waits. */
  async function change(intent: object, state?: ChangeState) {
    const { steps, warnings, reviewHash } = await review(intent)
    const applied = await apply({ ...intent, reviewHash, accept: warnings.map(({ code }) => code) }).catch(
      async (error) => {
        // Shows what has moved, which the refusal does not say.
        if (error.code === 'review-changed')
          expect(await review(intent), error.message).toMatchObject({ steps, warnings })
        throw error
      },
    )
    return reaches(applied, state)
  }

  return {
    get engine() {
      return engine()
    },
    caller,
    review,
    apply,
    reaches,
    change,
    undo: ({ id }: { id: string }, state?: ChangeState) => change({ type: 'undo', change: id }, state),
    view: <Name extends ViewName>(name: Name, object: any) =>
      engine().read(
        caller,
        (facts) =>
          VIEWS[name](facts, 'metadata' in object ? targetOf(object) : object) as ReturnType<(typeof VIEWS)[Name]>,
      ),
  }
}
