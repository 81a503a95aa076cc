'use client'

import type { ReactNode } from 'react'
import { setPreference, usePreference } from '@/components/shell/use-preference'
import { Dialog } from '@/components/ui/dialog'
import { Checkbox } from '@/components/ui/fields'
import { POD_COLUMNS } from './pod-columns'

export function ColumnDialog({ onClose }: { onClose(): void }): ReactNode {
  const hidden = usePreference('columns').split('|').filter(Boolean)
  const choose = (title: string, shown: boolean): void =>
    setPreference('columns', (shown ? hidden.filter((one) => one !== title) : [...hidden, title]).join('|'))
  return (
    <Dialog title="Columns" onClose={onClose}>
      <div className="grid grid-cols-2">
        {POD_COLUMNS.filter(({ always }) => !always).map(({ title }) => (
          <Checkbox
            key={title}
            checked={!hidden.includes(title)}
            onChange={({ target }) => choose(title, target.checked)}
          >
            {title}
          </Checkbox>
        ))}
      </div>
    </Dialog>
  )
}
