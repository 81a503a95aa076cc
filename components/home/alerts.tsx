'use client'

import { Bell, BellRing } from 'lucide-react'
import { useRouter } from 'next/navigation'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { useFavourites } from '@/components/apps/use-favourites'
import { setPreference, usePreference } from '@/components/shell/use-preference'
import { Button } from '@/components/ui/button'
import { useHref } from '@/lib/client/use-query'
import { useTopic } from '@/lib/client/use-topic'
import { appPath } from '@/lib/core/features/apps/app-path'
import { favouriteKey } from '@/lib/core/features/apps/app-order'
import { failingTopic } from '@/lib/core/live/page-topics'
import { inClusterOf } from '@/lib/core/live/wire'

export function AlertsButton(): ReactNode {
  const on = Boolean(usePreference('alerts'))
  const [refused, setRefused] = useState(false)
  async function toggle(): Promise<void> {
    const allowed = on || (await globalThis.Notification?.requestPermission()) === 'granted'
    setRefused(!allowed)
    if (allowed) setPreference('alerts', on ? '' : 'on')
  }
  return (
    <>
      {refused && (
        <span role="alert" className="text-muted">
          This browser does not let Trimtab notify you.
        </span>
      )}
      <Button
        icon={on ? BellRing : Bell}
        aria-pressed={on}
        aria-label="Notify me when a favourite starts to fail"
        onClick={toggle}
        className="aria-pressed:text-accent"
      />
    </>
  )
}

/** Notifies of each favourite that starts to fail while a tab is open, on whatever page. */
export function Alerts(): null {
  const { favourites } = useFavourites()
  const { value, outdated } = useTopic(failingTopic(undefined, favourites))
  const [href, router] = [useHref(), useRouter()]
  const known = useRef<{ favourites: string[]; uids: string[] }>(undefined)
  useEffect(() => {
    if (!value || value.loading || outdated) return
    const before = known.current
    known.current = { favourites, uids: value.rows.map(({ uid }) => uid) }
    // One that was failing before it was starred has not started to.
    if (before?.favourites !== favourites) return
    for (const app of value.rows) {
      if (before.uids.includes(app.uid) || !favourites.includes(favouriteKey(app))) continue
      // The tag makes one notification of those from several tabs.
      const shown = new Notification(`${app.namespace}/${app.name} is failing`, { body: app.note, tag: app.uid })
      shown.onclick = () => (focus(), router.push(href(appPath(app), inClusterOf(app))))
    }
  }, [favourites, href, outdated, router, value])
  return null
}
