import type { Browser } from '@playwright/test'
import type { Api } from '@/sandbox/kube/api'
import type { Filler } from './fill'
import { repeat } from './figures'
import type { Kubectl } from './kubectl'
import type { Server } from './server'
import { Tab } from './tab'

/** What every measure works with. */
export interface Rig {
  api: Api
  browser: Browser
  filler: Filler
  kubectl: Kubectl
  kubeconfig: string
  dir: string
  runs: number
}

export function firstRows({ browser, runs }: Rig, server: Server, path: string, restMs = 0): Promise<number[]> {
  return repeat(runs, async () => {
    const tab = await Tab.open(browser, server, path, restMs)
    return tab.firstRow().finally(() => tab.close())
  })
}
