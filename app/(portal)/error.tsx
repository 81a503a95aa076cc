'use client'

import type { ReactNode } from 'react'
import { Button } from '@/components/ui/button'
import { ProblemState } from '@/components/ui/states'

export default function ErrorPage({ error }: { error: Error & { digest?: string } }): ReactNode {
  const message = error.digest ? `This page failed. Trimtab’s log has the cause, under ${error.digest}.` : error.message
  return (
    <ProblemState
      page
      error={{ status: 500, code: 'internal', message }}
      action={<Button onClick={() => location.reload()}>Reload</Button>}
    />
  )
}
