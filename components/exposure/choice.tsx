'use client'

import type { ReactNode } from 'react'
import { ControlNote, useWhyOff } from '@/components/changes/control-note'
import { Segmented } from '@/components/ui/segmented'
import type { Control } from '@/lib/core/features/changes/control'

interface Props<Value extends string> {
  label: string
  controls: Record<Value, Control>
  current: Value
  drafted?: Value
  /** What the chosen value means. */
  note?: string
  /** Undefined is the way back to the current value. */
  onDraft(value: Value | undefined): void
}

/** A segmented control, with where it writes and why any of its choices is off. */
export function Choice<Value extends string>({
  label,
  controls,
  current,
  drafted,
  note,
  onDraft,
}: Props<Value>): ReactNode {
  const whyOff = useWhyOff()
  const values = Object.keys(controls) as Value[]
  const options = values.map((value) => ({ value, off: value === current ? undefined : whyOff(controls[value]) }))
  const usable = options.find(({ value, off }) => !off && value !== current)
  const reasons = [...new Set(options.flatMap(({ off }) => off ?? []))]
  return (
    <div className="flex flex-col gap-1.5 pt-1">
      <Segmented
        small
        label={label}
        options={options}
        value={drafted ?? current}
        onChange={(value) => onDraft(value === current ? undefined : value)}
      />
      {note && <p className="text-xs">{note}</p>}
      {usable && <ControlNote control={controls[usable.value]} />}
      {(usable ? reasons : reasons.slice(0, 1)).map((off) => (
        <ControlNote key={off} control={{ off }} />
      ))}
    </div>
  )
}
