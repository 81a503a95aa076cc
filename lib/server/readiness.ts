import { contextCaller } from './auth/context-caller'
import { expiringCache } from './expiring-cache'
import { clusters } from './kube/clusters'
import { request } from './kube/request'
import { log } from './log'

const TIMEOUT_MS = 3000

// Anyone may ask, so asking must not multiply calls to the cluster.
const recent = expiringCache<boolean>('readiness', 1000, 1)

/** Whether the default cluster answers and accepts Trimtab's credentials. */
export function isReady(): Promise<boolean> {
  return recent('', async () => {
    try {
      await request(contextCaller(clusters()), { path: '/api', timeoutMs: TIMEOUT_MS })
      return true
    } catch (error) {
      log.warn({ err: error }, 'Not ready')
      return false
    }
  })
}
