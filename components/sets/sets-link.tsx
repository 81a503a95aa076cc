import { ListChecks } from 'lucide-react'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { buttonClass } from '@/components/ui/button'
import { useHref } from '@/lib/client/use-query'

export function SetsLink(): ReactNode {
  return (
    <Link href={useHref()('/sets')} prefetch={false} className={buttonClass()}>
      <ListChecks aria-hidden className="size-3.5" /> Sets
    </Link>
  )
}
