'use client'

import { Eye, LogOut, SunMoon } from 'lucide-react'
import Image from 'next/image'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { Shortcuts } from '@/components/palette/shortcuts'
import { Badge } from '@/components/ui/badge'
import { Button } from '@/components/ui/button'
import { usePortal } from '@/lib/client/portal'
import { announceSignOut } from '@/lib/client/tab-user'
import { useHref } from '@/lib/client/use-query'
import { ClusterPicker } from './cluster-picker'
import { LiveBadge } from './live-status'
import { NamespacePicker } from './namespace-picker'
import { Navigation } from './navigation'
import { toggleTheme } from './preferences'
import { useClusterColour } from './cluster-tag'

export function TopBar(): ReactNode {
  const { cluster, production, user, team, readOnly } = usePortal()
  const href = useHref()
  return (
    <header
      className="z-20 border-t-[3px] border-b bg-surface sm:sticky sm:top-0"
      style={{ borderTopColor: useClusterColour() }}
    >
      <div className="mx-auto flex max-w-[90rem] flex-wrap items-center gap-x-1 px-3 sm:px-6">
        <div className="flex h-12 min-w-0 items-center gap-1 max-lg:flex-1 max-lg:basis-0">
          <Link href={href('/')} aria-label="Trimtab" className="mr-1 flex shrink-0 items-center gap-2 font-semibold">
            <Image src="/logo.svg" alt="" width={24} height={24} loading="eager" />
            <span className="max-xl:hidden">Trimtab</span>
          </Link>
          <ClusterPicker />
          <span aria-hidden className="text-edge">
            /
          </span>
          <NamespacePicker />
        </div>
        <Navigation />
        <div className="ml-auto flex h-12 items-center gap-1">
          <Shortcuts />
          {production.includes(cluster) && (
            <Badge tone="bad" className="max-sm:sr-only">
              Production
            </Badge>
          )}
          {readOnly && <Badge icon={Eye}>Read-only</Badge>}
          <LiveBadge />
          <Button variant="quiet" icon={SunMoon} aria-label="Switch between light and dark" onClick={toggleTheme} />
          {team && (
            <form method="post" action="/auth/sign-out" onSubmit={announceSignOut} className="flex items-center gap-1">
              <span className="max-w-48 truncate text-muted max-md:hidden">{user}</span>
              <Button type="submit" variant="quiet" icon={LogOut} aria-label="Sign out" />
            </form>
          )}
        </div>
      </div>
    </header>
  )
}
