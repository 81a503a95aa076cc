import { cookies } from 'next/headers'
import type { ReactNode } from 'react'
import { Shell } from '@/components/shell/shell'
import { type PortalFacts, PortalProvider } from '@/lib/client/portal'
import { settings } from '@/lib/engine/runtime/settings'
import { clusterNames, listProduction } from '@/lib/server/clusters'
import { pageCaller } from '@/lib/server/auth/page-caller'
import {
  applyAction,
  closeRequestAction,
  forgetOwnerAction,
  requestAction,
  saveOwnerAction,
  turnDialAction,
} from './actions'
import { cookieFor } from '@/components/shell/preferences'

const PREFERENCES = ['favourites', 'columns', 'alerts'] as const

async function portalFacts(): Promise<PortalFacts> {
  const { user } = await pageCaller()
  const jar = await cookies()
  const { team, sandbox, readOnly } = settings()
  const actions = {
    apply: applyAction.bind(null, user),
    request: requestAction.bind(null, user),
    closeRequest: closeRequestAction.bind(null, user),
    saveOwner: saveOwnerAction.bind(null, user),
    forgetOwner: forgetOwnerAction.bind(null, user),
    turnDial: turnDialAction.bind(null, user),
  }
  return {
    user,
    clusters: clusterNames(),
    production: listProduction(),
    team,
    sandbox,
    readOnly,
    preferences: Object.fromEntries(PREFERENCES.map((name) => [name, jar.get(cookieFor(name))?.value])),
    renderedAt: Date.now(),
    actions,
  }
}

export default async function PortalLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  return (
    <PortalProvider facts={await portalFacts()}>
      <Shell>{children}</Shell>
    </PortalProvider>
  )
}
