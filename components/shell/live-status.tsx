'use client'

import clsx from 'clsx'
import { type ReactNode, useEffect } from 'react'
import { buttonClass } from '@/components/ui/button'
import { Notice } from '@/components/ui/notice'
import { clockTime } from '@/components/ui/time'
import { type Connection, liveStore } from '@/lib/client/live-store'
import { useNow } from '@/lib/client/use-now'
import { useConnection } from '@/lib/client/use-topic'

/** Most breaks are mended within this time, and are not worth an alarm. */
const GRACE_MS = 2500

const LOOKS = {
  Connecting: { dot: 'bg-edge', text: 'text-muted' },
  Live: { dot: 'bg-ok', text: 'text-muted' },
  Reconnecting: { dot: 'animate-pulse bg-warn', text: 'text-warn' },
  Stale: { dot: 'bg-bad', text: 'font-medium text-bad' },
}

function useLiveness(): { word: keyof typeof LOOKS; connection?: Connection } {
  const connection = useConnection()
  const now = useNow()
  if (!connection) return { word: 'Connecting' }
  const broken = connection.refusal || now - connection.since > GRACE_MS ? 'Stale' : 'Reconnecting'
  return { word: connection.live ? 'Live' : broken, connection }
}

export function LiveBadge(): ReactNode {
  const { word, connection } = useLiveness()
  // A page without topics still says whether Trimtab is there.
  useEffect(() => liveStore().start(), [])
  return (
    <p
      role="status"
      aria-label="Connection"
      title={connection?.reason}
      className={clsx('flex items-center gap-1.5 px-1.5 text-xs', LOOKS[word].text)}
    >
      <span aria-hidden className={clsx('size-1.5 rounded-full', LOOKS[word].dot)} />
      {word}
    </p>
  )
}

/** Floats over the page, so that nothing moves when it comes or goes. */
export function StaleNotice(): ReactNode {
  const { word, connection } = useLiveness()
  if (word !== 'Stale' || !connection) return null
  const signedOut = connection.refusal?.status === 401
  const back = new URLSearchParams({ next: location.pathname + location.search })
  return (
    <Notice
      tone="bad"
      className="fixed inset-x-3 bottom-4 z-30 mx-auto w-fit max-w-2xl animate-appear border border-bad shadow-lg"
    >
      <b className="font-medium">Stale since {clockTime(connection.since)}.</b> {connection.reason}{' '}
      {!connection.refusal && 'Trying again.'}
      {signedOut && (
        // In a new tab, so that whatever was typed here stays.
        <a href={`/sign-in?${back}`} target="_blank" className={clsx(buttonClass({ small: true }), 'ml-1')}>
          Sign in
        </a>
      )}
    </Notice>
  )
}
