import { ListChecks } from 'lucide-react'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { buttonClass } from '@/components/ui/button'
import { useHref } from '@/lib/client/use-query'
import { usePortal } from '@/lib/client/portal'
import { ALL } from '@/lib/core/live/wire'

export function SetsLink(): ReactNode {
  const href = useHref()
  if (usePortal().cluster === ALL) return null
  return (
    <Link href={href('/sets')} prefetch={false} className={buttonClass()}>
      <ListChecks aria-hidden className="size-3.5" /> Sets
    </Link>
  )
}
