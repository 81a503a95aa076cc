import { clusters } from '@/lib/engine/readers/kube/clusters'
import { contextCaller } from '@/lib/engine/readers/kube/context-caller'
import { request } from '@/lib/engine/readers/kube/request'
import { expiringCache } from '@/lib/engine/runtime/expiring-cache'
import { log } from '@/lib/engine/runtime/log'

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
