'use client'

import dynamic from 'next/dynamic'
import type { ReactNode } from 'react'
import { SandboxBanner } from '@/components/sandbox/sandbox-banner'
import { InCluster, usePortal } from '@/lib/client/portal'
import { useQuery } from '@/lib/client/use-query'
import { StaleNotice } from './live-status'
import { TopBar } from './top-bar'
import { usePreference } from './use-preference'
import { ALL } from '@/lib/core/live/wire'

const ChangeDialog = dynamic(() => import('@/components/changes/change-dialog').then((module) => module.ChangeDialog), {
  ssr: false,
})

const PodPanel = dynamic(() => import('@/components/pods/pod-panel').then((module) => module.PodPanel), { ssr: false })
const LogPanel = dynamic(() => import('@/components/logs/log-panel').then((module) => module.LogPanel), { ssr: false })
const TerminalPanel = dynamic(
  () => import('@/components/terminal/terminal-panel').then((module) => module.TerminalPanel),
  { ssr: false },
)

const Alerts = dynamic(() => import('@/components/home/alerts').then((module) => module.Alerts), { ssr: false })

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const { sandbox, cluster } = usePortal()
  const alerts = usePreference('alerts')
  const { change, pod, logs, terminal, on } = useQuery()
  return (
    <div className="flex min-h-dvh flex-col">
      <a
        href="#page"
        className="sr-only z-50 rounded-md bg-surface focus:not-sr-only focus:fixed focus:top-2 focus:left-2 focus:p-2"
      >
        Skip to the page
      </a>
      <TopBar />
      {sandbox && <SandboxBanner />}
      <main id="page" className="mx-auto flex w-full max-w-[90rem] flex-1 flex-col px-3 py-4 sm:px-6 sm:py-5">
        {children}
        <StaleNotice />
      </main>
      <InCluster name={cluster === ALL ? on : undefined}>
        {logs ? <LogPanel key={logs} path={logs} /> : pod && <PodPanel key={pod} path={pod} />}
        {terminal && <TerminalPanel key={terminal} path={terminal} />}
        {change && <ChangeDialog id={change} />}
      </InCluster>
      {alerts && <Alerts />}
    </div>
  )
}
