'use client'

import Link from 'next/link'
import { usePathname } from 'next/navigation'
import type { ReactNode } from 'react'
import { WaitingBadge } from '@/components/requests/waiting-badge'
import { usePortal } from '@/lib/client/portal'
import { useHref } from '@/lib/client/use-query'

export const PAGES = [
  { path: '/', title: 'Apps' },
  { path: '/pods', title: 'Pods' },
  { path: '/changes', title: 'Changes' },
  { path: '/schedules', title: 'Schedules' },
  { path: '/requests', title: 'Requests' },
  { path: '/deploy', title: 'Deploy' },
  { path: '/gateway', title: 'Ingress to Gateway' },
]

export function Navigation(): ReactNode {
  const href = useHref()
  const { team, readOnly } = usePortal()
  const here = usePathname()
    .replace(/^\/(apps|namespaces)\/.*/, '/')
    .replace('/sets', '/changes')
  const idle = ['/gateway', !team && '/requests', readOnly && '/deploy']
  return (
    <nav aria-label="Pages" className="flex max-lg:order-last max-lg:flex-wrap max-lg:-mx-2 max-lg:w-full lg:ml-4">
      {PAGES.filter(({ path }) => path === here || !idle.includes(path)).map(({ path, title }) => (
        <Link
          key={path}
          href={href(path)}
          prefetch={false}
          aria-current={here === path ? 'page' : undefined}
          className="-mb-px flex h-9 items-center gap-1.5 border-b-2 border-transparent px-2.5 font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:border-ink aria-[current]:text-ink lg:h-[49px]"
        >
          {title}
          {path === '/requests' && <WaitingBadge />}
        </Link>
      ))}
    </nav>
  )
}
