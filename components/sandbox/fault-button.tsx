'use client'

import { FlaskConical } from 'lucide-react'
import dynamic from 'next/dynamic'
import { type ReactNode, useState } from 'react'
import { Button } from '@/components/ui/button'
import { usePortal } from '@/lib/client/portal'
import type { ScalingView } from '@/lib/core/features/scaling/scaling-view'

const FaultDialog = dynamic(() => import('./fault-dialog').then((module) => module.FaultDialog), { ssr: false })

export function FaultButton({ view }: { view: ScalingView }): ReactNode {
  const { sandbox, readOnly } = usePortal()
  const [open, setOpen] = useState(false)
  if (!sandbox || readOnly) return null
  return (
    <>
      <Button variant="quiet" icon={FlaskConical} onClick={() => setOpen(true)}>
        Faults
      </Button>
      {open && <FaultDialog view={view} onClose={() => setOpen(false)} />}
    </>
  )
}
