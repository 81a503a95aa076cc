'use client'

import { Pencil } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useWhyOff } from '@/components/changes/control-note'
import { EditDialog } from '@/components/changes/edit-dialog'
import { Button } from '@/components/ui/button'
import { NO_PAIRS, type PairsDraft, PairsField, readPairs } from '@/components/ui/pairs-field'
import { Segmented } from '@/components/ui/segmented'
import type { NamespaceView } from '@/lib/core/features/deploy/namespace-views'

const WORDS = { name: 'Resource', text: 'Amount', example: 'requests.cpu' }

export function QuotaButton({
  namespace,
  view: { limits, editQuota },
}: {
  namespace: string
  view: NamespaceView
}): ReactNode {
  const [draft, setDraft] = useState<PairsDraft>()
  const [named, setNamed] = useState<string>()
  const whyOff = useWhyOff()(editQuota)
  const quota = limits.find(({ name }) => name === named) ?? limits[0]
  const { changes, fault } = readPairs(draft ?? NO_PAIRS, quota?.hard)
  if (whyOff) return null

  function choose(name: string): void {
    setNamed(name)
    setDraft(NO_PAIRS)
  }

  return (
    <>
      <Button small variant="quiet" icon={Pencil} onClick={() => setDraft(NO_PAIRS)}>
        Edit quota
      </Button>
      {draft && (
        <EditDialog
          title={`Quota of ${namespace}`}
          intent={changes && { type: 'quota', namespace, name: quota?.name, hard: changes }}
          fields={['hard']}
          onClose={() => setDraft(undefined)}
        >
          {(errorAt) => (
            <>
              {limits.length > 1 && (
                <Segmented
                  label="ResourceQuota"
                  value={quota?.name}
                  options={limits.map(({ name }) => ({ value: name }))}
                  onChange={choose}
                />
              )}
              <PairsField
                label="Limits"
                noun="limit"
                words={WORDS}
                present={quota?.hard}
                draft={draft}
                error={fault ?? errorAt('hard')}
                onChange={setDraft}
              />
            </>
          )}
        </EditDialog>
      )}
    </>
  )
}
