import { DIALS_CONFIG_MAP, SANDBOX_NAMESPACE, SANDBOX_VERSIONS } from '@/lib/core/features/sandbox/dials'
import { errorMessage } from '@/lib/core/model/problem'
import type { Progress } from '@/lib/engine/programs/install'
import { type Binaries, locateBinaries } from './binaries/locate'
import { workQueue } from './kube/queue'
import type { World } from './world'

export interface Release {
  version: string
  binaries: Binaries
}

/** Waits for the version dial to turn. A version that cannot be had turns it back, with the reason under `error`. */
export function nextVersion({ api, signal, dials, version: running }: World, progress: Progress): Promise<Release> {
  return new Promise((resolve) => {
    const enqueue = workQueue(signal, async () => {
      const map = dials.maps.get(`${SANDBOX_NAMESPACE}/${DIALS_CONFIG_MAP}`)
      const version = map?.data?.version?.trim().replace(/^v/i, '')
      if (!map || !version || version === running) return
      try {
        resolve({ version, binaries: await binariesOf(version, progress) })
      } catch (error) {
        await api.patch(map, { data: { version: running, error: errorMessage(error) } })
      }
    })
    dials.onChange((namespace) => namespace === SANDBOX_NAMESPACE && enqueue('version'))
  })
}

async function binariesOf(version: string, progress: Progress): Promise<Binaries> {
  if (process.env.TRIMTAB_SANDBOX_BINARIES) {
    throw new Error('TRIMTAB_SANDBOX_BINARIES fixes the version. Unset it to use this dial.')
  }
  if (!SANDBOX_VERSIONS.some((known) => known === version)) {
    throw new Error(`The sandbox has no Kubernetes ${version}. Choose one of ${SANDBOX_VERSIONS.join(', ')}.`)
  }
  return locateBinaries(version, progress)
}
