import { setTimeout as sleep } from 'node:timers/promises'
import type { KubeObject } from '@/lib/core/model/objects'
import { errorMessage } from '@/lib/core/model/problem'
import { Api, type Type } from '@/sandbox/kube/api'
import { keyOf, Mirror } from '@/sandbox/kube/mirror'
import { APPLICATION, HELM_RELEASE, KUSTOMIZATION } from '@/sandbox/kube/types'
import { isFrozen, type World } from '@/sandbox/world'
import { reconcileApplication } from './argo-cd'
import { Builder } from './build'
import { reconcileFluxApp } from './flux'

const ROUND_MS = { real: 2000, fast: 700 }

/** Plays Argo CD and Flux for repositories on this machine. `folder` takes the checkouts. */
export function startGitOps(world: World, folder: string): void {
  const { signal } = world
  const builder = new Builder(folder)

  function controller<App extends KubeObject>(
    type: Type,
    manager: string,
    reconcile: (api: Api, builder: Builder, app: App) => Promise<void>,
  ): () => Promise<void> {
    const api = new Api(world.api.connection, manager)
    signal.addEventListener('abort', () => api.close())
    const apps = new Mirror<App>(world, type)
    const failures = new Map<string, string>()
    return async () => {
      for (const known of apps.all().filter((app) => !isFrozen(app))) {
        try {
          // A hold may be newer than the mirror.
          const app = await api.find<App>(known)
          if (app) await reconcile(api, builder, app)
        } catch (error) {
          const message = `${type.kind} ${keyOf(known)}: ${errorMessage(error)}`
          if (!signal.aborted && failures.get(keyOf(known)) !== message) console.error(message)
          failures.set(keyOf(known), message)
        }
      }
    }
  }

  const controllers = [
    controller(APPLICATION, 'argocd-controller', reconcileApplication),
    controller(KUSTOMIZATION, 'kustomize-controller', reconcileFluxApp),
    controller(HELM_RELEASE, 'helm-controller', reconcileFluxApp),
  ]
  void (async () => {
    while (!signal.aborted) {
      builder.startRound()
      for (const round of controllers) await round()
      await sleep(ROUND_MS[world.pace])
    }
  })()
}
