import { join } from 'node:path'
import { portalCaller } from '@/lib/engine/readers/kube/context-caller'
import { settingProblem, settings } from '@/lib/engine/runtime/settings'
import { singleton } from '@/lib/engine/runtime/singleton'
import { configMapStore } from './config-map-store'
import { fileStore } from './file-store'
import type { Collection, Store } from './record'

export type { Store, Stored } from '@/lib/engine/store/record'

/** The sandbox's records end with its cluster. */
export function recordsFolder(): string {
  const { stateDir, sandbox } = settings()
  return sandbox ? join(stateDir, 'sandbox', 'records') : stateDir
}

export function openStore(collection: Collection): Store {
  const portal = portalCaller()
  if (!portal) {
    const folder = join(recordsFolder(), collection)
    return singleton(`store.${folder}`, () => fileStore(folder))
  }
  const namespace = settings().storeNamespace ?? portal.connection().context.namespace
  if (!namespace) throw settingProblem('storeNamespace', "Name the namespace that holds Trimtab's records.")
  return singleton(`store.${namespace}.${collection}`, () => configMapStore(portal, namespace, collection))
}
