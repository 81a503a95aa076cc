'use client'

import { Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { EditDialog } from '@/components/changes/edit-dialog'
import { Button } from '@/components/ui/button'
import { nameOf, type ObjectRef } from '@/lib/core/model/objects'

export function DeleteServiceButton({ target }: { target: ObjectRef }): ReactNode {
  const [open, setOpen] = useState(false)
  const title = `Delete ${nameOf(target)}`
  return (
    <>
      <Button small variant="quiet" icon={Trash2} aria-label={title} onClick={() => setOpen(true)}>
        Delete
      </Button>
      {open && <EditDialog title={title} intent={{ type: 'delete-service', target }} onClose={() => setOpen(false)} />}
    </>
  )
}
