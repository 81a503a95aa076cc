import { explainDenial } from '@/lib/core/features/changes/control'
import { invertStep } from '@/lib/core/features/changes/undo'
import { asSynced } from '@/lib/core/features/sources/sync'
import type { WriteStep } from '@/lib/core/model/plan'
import { dryRun } from '@/lib/engine/writers/kube/dry-run'
import { reread } from '@/lib/engine/writers/kube/send-step'
import type { Sources, Writer } from '@/lib/engine/writers/writer'
import { type Upgrade, upgradeRelease } from './release'

/** An upgrade makes all the steps of its release, so the first step carries it. */
export type HelmStep = WriteStep & { upgrades?: Upgrade[] }

export function helmWriter({ config }: Sources): Writer {
  return {
    authorize: explainDenial,
    preview: dryRun,
    async apply(caller, step: HelmStep, recorded) {
      for (const upgrade of step.upgrades ?? []) await upgradeRelease(caller, upgrade, config().charts)
      const live = await reread(caller, recorded.object).catch(() => undefined)
      return { ...asSynced(recorded, live), state: 'done' }
    },
    // Planning again finds what the release already has.
    observe: async (_, step) => ({ ...step, state: 'pending' }),
    invert: invertStep,
  }
}
