'use client'

import { Activity, GitBranch, SlidersHorizontal, Stethoscope, X } from 'lucide-react'
import Link from 'next/link'
import { type ReactNode, useState } from 'react'
import { remember } from '@/components/shell/preferences'
import { Button } from '@/components/ui/button'

const THINGS = [
  {
    path: '/apps/awx/awx/awx',
    icon: SlidersHorizontal,
    title: 'Scale AWX',
    text: 'Drag its web slider. The write goes to the AWX resource, so it sticks.',
  },
  {
    path: '/apps/search/deployment/search',
    icon: GitBranch,
    title: 'Change a line in Git',
    text: 'Argo CD deploys search. Its slider finds the value, and commits it.',
  },
  {
    path: '/apps/shop/deployment/recommender',
    icon: Stethoscope,
    title: 'See why an app fails',
    text: 'The recommender crash-loops. Its page says why, with the logs.',
  },
  {
    path: '/apps/shop/deployment/checkout?tab=autoscaling',
    icon: Activity,
    title: 'Turn up the load',
    text: 'Watch the real autoscaler react, and preview a better policy.',
  },
]

export function ThingsToTry(): ReactNode {
  const [shown, setShown] = useState(true)
  if (!shown) return null
  function dismiss(): void {
    remember('tried', 'true')
    setShown(false)
  }
  return (
    <section
      aria-label="Things to try"
      className="relative grid shrink-0 overflow-hidden rounded-lg border bg-surface max-md:divide-y md:grid-cols-4 md:divide-x"
    >
      {THINGS.map(({ path, icon: Icon, title, text }) => (
        <Link
          key={path}
          href={path}
          prefetch={false}
          className="flex gap-3 px-4 py-3 -outline-offset-2 last-of-type:border-0 hover:bg-raised"
        >
          <Icon aria-hidden className="mt-0.5 size-4 shrink-0 text-accent" />
          <span className="pr-4">
            <b className="block font-medium">{title}</b>
            <span className="text-muted max-md:hidden">{text}</span>
          </span>
        </Link>
      ))}
      <Button
        small
        variant="quiet"
        icon={X}
        aria-label="Hide these suggestions"
        onClick={dismiss}
        className="absolute top-2 right-2"
      />
    </section>
  )
}
