'use client'

import { useRouter } from 'next/navigation'
import { type ReactNode, useState } from 'react'
import { ReviewForm } from '@/components/changes/review-form'
import { Dialog } from '@/components/ui/dialog'
import { Checkbox } from '@/components/ui/fields'
import { useHref } from '@/lib/client/use-query'
import type { ObjectRef } from '@/lib/core/model/objects'
import { listed } from '@/lib/core/model/words'

export function RemoveDialog({ target, onClose }: { target: ObjectRef; onClose(): void }): ReactNode {
  const [deleteVolumes, setDeleteVolumes] = useState(false)
  const router = useRouter()
  const href = useHref()
  return (
    <Dialog title={`Remove ${target.name}`} onClose={onClose}>
      <ReviewForm
        proposal={{ intent: { type: 'remove', target, deleteVolumes } }}
        onCancel={onClose}
        // The app's own page goes with the app, so the change is followed on its namespace's.
        onApplied={({ id }) => router.push(href(`/namespaces/${target.namespace}`, { change: id }))}
      >
        {({ details }) => {
          const volumes = details?.volumes as string[]
          return (
            volumes.length > 0 && (
              <Checkbox checked={deleteVolumes} onChange={({ target: { checked } }) => setDeleteVolumes(checked)}>
                Delete its data too: {listed(volumes)}
              </Checkbox>
            )
          )
        }}
      </ReviewForm>
    </Dialog>
  )
}
