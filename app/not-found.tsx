import { SearchX } from 'lucide-react'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { buttonClass } from '@/components/ui/button'
import { EmptyState } from '@/components/ui/states'

export default function NotFound(): ReactNode {
  return (
    <main>
      <EmptyState
        page
        icon={SearchX}
        title="There is no such page"
        action={
          <Link href="/" className={buttonClass()}>
            Go to the apps
          </Link>
        }
      />
    </main>
  )
}
