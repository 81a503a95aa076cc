'use client'

import Link from 'next/link'
import { usePathname } from 'next/navigation'
import type { ReactNode } from 'react'
import { useHref } from '@/lib/client/use-query'

export const PAGES = [
  { path: '/', title: 'Apps' },
  { path: '/pods', title: 'Pods' },
  { path: '/changes', title: 'Changes' },
]

export function Navigation(): ReactNode {
  const href = useHref()
  const here = usePathname().replace(/^\/apps\/.*/, '/')
  return (
    <nav aria-label="Pages" className="flex max-lg:order-last max-lg:-mx-2 max-lg:w-full lg:ml-4">
      {PAGES.map(({ path, title }) => (
        <Link
          key={path}
          href={href(path)}
          prefetch={false}
          aria-current={here === path ? 'page' : undefined}
          className="-mb-px flex h-9 items-center gap-1.5 border-b-2 border-transparent px-2.5 font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:border-ink aria-[current]:text-ink lg:h-[49px]"
        >
          {title}
        </Link>
      ))}
    </nav>
  )
}
