import { TAB_USER_HEADER } from '@/lib/core/live/wire'
import type { ProblemData } from '@/lib/core/model/problem'

// A browser's tabs share one sign-in. A tab leaves its page as soon as that is no longer its own user's.

const CHANNEL = 'trimtab-sign-in'

let tab: { user: string; channel: BroadcastChannel } | undefined
/** The refusals that follow a sign-out must not send the tab elsewhere. */
let leaving = false

function leave(afresh: boolean): void {
  if (leaving) return
  leaving = afresh
  const next = location.pathname + location.search
  location.replace(`/sign-in?${new URLSearchParams({ next, ...(afresh && { left: '' }) })}`)
}

/** Tells the other tabs who is signed in now, and listens to them. For team mode. */
export function claimTab(user: string): void {
  if (tab) return void (tab.user === user || location.reload())
  tab = { user, channel: new BroadcastChannel(CHANNEL) }
  tab.channel.onmessage = ({ data }: MessageEvent<string | null>) => {
    if (data === null) leave(true)
    else if (data !== user) location.reload()
  }
  tab.channel.postMessage(user)
  // Back would show the page from memory, whoever is signed in by then.
  addEventListener('pageshow', ({ persisted }) => persisted && location.reload())
}

export function announceSignOut(): void {
  leaving = true
  tab?.channel.postMessage(null)
}

export function tabHeaders(): Record<string, string> {
  return tab ? { [TAB_USER_HEADER]: encodeURIComponent(tab.user) } : {}
}

/** For a tab that missed the announcement. One whose sign-in has only expired stays, with what was typed in it. */
export function heedRefusal({ code }: ProblemData): void {
  if (tab && code === 'other-user') location.reload()
  if (tab && code === 'signed-out') leave(false)
}
