'use client'

import { type ReactNode, useState } from 'react'
import { Review } from '@/components/changes/review'
import { Dialog } from '@/components/ui/dialog'
import { Checkbox } from '@/components/ui/fields'
import { type Difference, promoteIntents } from '@/lib/core/features/promotion/aspects'
import type { IntentInput } from '@/lib/core/registry'

interface Props {
  name: string
  differences: Difference[]
  onClose(): void
}

/** Only images are ticked at first: counts, sizes and exposure often differ on purpose. */
export function PromoteDialog({ name, differences, onClose }: Props): ReactNode {
  const [ticked, setTicked] = useState(() =>
    differences.map(({ from }) => from.key).filter((key) => key.startsWith('Image')),
  )
  const [applied, setApplied] = useState(false)
  const intents = promoteIntents(differences.filter(({ from }) => ticked.includes(from.key)))
  const intent =
    applied || intents.length === 0 ? undefined : ({ type: 'set', name: name.slice(0, 100), intents } as IntentInput)
  return (
    <Dialog title={name} onClose={onClose}>
      {!applied && (
        <div role="group" aria-label="Differences" className="mb-3 border-b pb-3">
          {differences.map(({ from: { key, label, text }, to }) => (
            <Checkbox
              key={key}
              checked={ticked.includes(key)}
              onChange={({ target }) =>
                setTicked(target.checked ? [...ticked, key] : ticked.filter((one) => one !== key))
              }
            >
              <b className="font-medium">{label}</b> <span className="text-muted">{to.text} →</span> {text}
            </Checkbox>
          ))}
        </div>
      )}
      <Review bare intent={intent} onClose={(change) => (change ? setApplied(true) : onClose())} />
    </Dialog>
  )
}
