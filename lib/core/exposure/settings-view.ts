import { type Control, controlOf } from '@/lib/core/changes/control'
import { readTarget, type Target } from '@/lib/core/intents/target'
import type { Facts } from '@/lib/core/kube/facts'
import { type ObjectRef, refOf } from '@/lib/core/kube/objects'
import { valueAt } from '@/lib/core/kube/pointer'
import { chainOf } from '@/lib/core/owners/chain'
import { ask } from '@/lib/core/owners/owners'
import { type Need, privilegeNeeds } from './privilege'

export interface SettingsView {
  target: ObjectRef
  taskPrivileged: Control & { value: boolean; needs: Need[] }
  /** No value where the operator has no such setting; `off` says why. */
  postgresDataPath: Control & { value?: string }
}

/** Null for an app whose operator has no settings. */
export function settingsView(facts: Facts, named: Target): SettingsView | null {
  const chain = chainOf(facts, readTarget(facts, named))
  const settings = ask((owner) => owner.settings?.({ facts, chain }))
  if (!settings) return null
  const { resource, taskPrivileged, postgresDataPath: data } = settings
  const target = refOf(resource)
  const privileged = valueAt(resource, taskPrivileged.path) === true
  const path = typeof data === 'string' ? undefined : String(valueAt(resource, data.path) ?? data.fallback)
  return {
    target,
    taskPrivileged: {
      ...controlOf(facts, { type: 'configure', target, settings: { taskPrivileged: !privileged } }),
      value: privileged,
      needs: privilegeNeeds(facts, settings),
    },
    postgresDataPath: {
      ...controlOf(facts, { type: 'configure', target, settings: { postgresDataPath: `${path}/other` } }),
      value: path,
    },
  }
}
