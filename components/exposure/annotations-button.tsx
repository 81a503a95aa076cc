'use client'

import { Tags } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { EditDialog } from '@/components/changes/edit-dialog'
import { Button } from '@/components/ui/button'
import { NO_PAIRS, type PairsDraft, PairsField, readPairs } from '@/components/ui/pairs-field'
import { nameOf, type ObjectRef } from '@/lib/core/model/objects'

const WORDS = { name: 'Name', text: 'Value', example: 'example.com/timeout' }

interface Props {
  target: ObjectRef
  annotations: Record<string, string>
  disabled: boolean
}

/** Opens the annotations of a Service or an entry point, to read and to edit. */
export function AnnotationsButton({ target, annotations, disabled }: Props): ReactNode {
  const [draft, setDraft] = useState<PairsDraft>()
  const { changes, fault } = readPairs(draft ?? NO_PAIRS, annotations)
  const count = Object.keys(annotations).length
  if (disabled && count === 0) return null
  return (
    <>
      <Button small variant="quiet" icon={Tags} onClick={() => setDraft(NO_PAIRS)}>
        Annotations{count > 0 && ` (${count})`}
      </Button>
      {draft && (
        <EditDialog
          title={nameOf(target)}
          intent={changes && { type: 'annotate', target, annotations: changes }}
          fields={['annotations']}
          onClose={() => setDraft(undefined)}
        >
          {(errorAt) => (
            <PairsField
              label="Annotations"
              noun="annotation"
              words={WORDS}
              present={annotations}
              draft={draft}
              disabled={disabled}
              error={fault ?? errorAt('annotations')}
              onChange={setDraft}
            />
          )}
        </EditDialog>
      )}
    </>
  )
}
