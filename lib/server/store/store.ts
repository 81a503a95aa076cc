import { join } from 'node:path'
import { portalCaller } from '@/lib/server/auth/context-caller'
import { settingProblem, settings } from '@/lib/server/settings'
import { singleton } from '@/lib/server/singleton'
import { configMapStore } from './config-map-store'
import { fileStore } from './file-store'
import type { Collection, Store } from './record'

export type { Store, Stored } from './record'

/** The sandbox's records end with its cluster. */
export function recordsFolder(): string {
  const { stateDir, sandbox } = settings()
  return sandbox ? join(stateDir, 'sandbox', 'records') : stateDir
}

export function storeOf(collection: Collection): Store {
  const portal = portalCaller()
  if (!portal) {
    const folder = join(recordsFolder(), collection)
    return singleton(`store.${folder}`, () => fileStore(folder))
  }
  const namespace = settings().storeNamespace ?? portal.connection().context.namespace
  if (!namespace) throw settingProblem('storeNamespace', "Name the namespace that holds Trimtab's records.")
  return singleton(`store.${namespace}.${collection}`, () => configMapStore(portal, namespace, collection))
}
