'use client'

import { GitBranch, Lock, PenLine } from 'lucide-react'
import type { ReactNode } from 'react'
import { PendingOnControl, useSourcePlace } from '@/components/git/control-source'
import { usePortal } from '@/lib/client/portal'
import type { Control } from '@/lib/core/features/changes/control'

/** Why a control cannot be used, if so. A denied one stays usable where its review may offer a request or a pull request. */
export function useWhyOff(): (control: Control | undefined) => string | undefined {
  const { readOnly, team } = usePortal()
  return (control) =>
    control?.off ?? (readOnly ? 'Trimtab is read-only.' : team || control?.sourced ? undefined : control?.denied)
}

/** Goes beside each control: where it writes, or why it is off. */
export function ControlNote({ control, id }: { control: Control | undefined; id?: string }): ReactNode {
  const why = useWhyOff()(control)
  const place = useSourcePlace(why ? undefined : control)
  if (!why && !control?.writesTo) return null
  const Icon = why ? Lock : place ? GitBranch : PenLine
  return (
    <>
      <p id={id} className="flex min-w-0 gap-1.5 text-xs text-muted">
        <Icon aria-hidden className="mt-0.5 size-3 shrink-0" />
        <span className="min-w-0 wrap-anywhere">
          {why ?? (
            <>
              <span className="sr-only">Writes to </span>
              <span className="font-mono text-[11px]">{place ?? control?.writesTo}</span>
            </>
          )}
        </span>
      </p>
      {control?.sourced && <PendingOnControl sourced={control.sourced} />}
    </>
  )
}
