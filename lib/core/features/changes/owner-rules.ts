import type { Facts } from '@/lib/core/model/facts'
import type { PatchStep, Redirect, Warning } from '@/lib/core/model/plan'

export interface ChangeRules {
  /** For controllers that point at an object and leave no mark on it: what they will make of this write. All are asked. */
  contest?(facts: Facts, step: PatchStep): Pick<Partial<Redirect>, 'warnings' | 'effects'> | undefined
  /** Today's warnings for a step of an undo. They replace those of the same code that were stored with the change. */
  warnOfUndo?(facts: Facts, step: PatchStep): Warning[] | undefined
}

declare module '@/lib/core/model/owner' {
  interface Owner extends ChangeRules {}
}
