import { type Control, planControl } from '@/lib/core/features/changes/control'
import { readOwnerChain } from '@/lib/core/model/chain'
import type { Facts } from '@/lib/core/model/facts'
import { type ObjectRef, refOf } from '@/lib/core/model/objects'
import { valueAt } from '@/lib/core/model/pointer'
import { readTarget, type Target } from '@/lib/core/model/target'
import { planAwxSettings } from './configure'
import { type Prerequisite, privilegePrerequisites } from './privilege'
import { findSettings } from './settings'

export interface SettingsView {
  target: ObjectRef
  taskPrivileged: Control & { value: boolean; needs: Prerequisite[] }
  /** No value where the operator has no such setting; `off` says why. */
  postgresDataPath: Control & { value?: string }
}

/** Null for an app whose operator has no settings. */
export function settingsView(facts: Facts, named: Target): SettingsView | null {
  const chain = readOwnerChain(facts, readTarget(facts, named))
  const settings = findSettings(facts, chain)
  if (!settings) return null
  const { resource, taskPrivileged, postgresDataPath: data } = settings
  const target = refOf(resource)
  const privileged = valueAt(resource, taskPrivileged.path) === true
  const path = typeof data === 'string' ? undefined : String(valueAt(resource, data.path) ?? data.fallback)
  const control = (trial: Parameters<typeof planAwxSettings>[2]): Control =>
    planControl(facts, () => planAwxSettings(facts, chain, trial), { type: 'configure', target, settings: trial })
  return {
    target,
    taskPrivileged: {
      ...control({ taskPrivileged: !privileged }),
      value: privileged,
      needs: privilegePrerequisites(facts, settings),
    },
    postgresDataPath: {
      ...control({ postgresDataPath: `${path}/other` }),
      value: path,
    },
  }
}
