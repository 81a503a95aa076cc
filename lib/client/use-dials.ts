import { dequal } from 'dequal'
import { useState } from 'react'
import type { WorkloadDials } from '@/lib/core/features/sandbox/dials'
import type { ObjectRef } from '@/lib/core/model/objects'
import type { ProblemData } from '@/lib/core/model/problem'
import { delivered, usePortal } from './portal'
import { useView } from './use-topic'

export interface Dials {
  dials: WorkloadDials
  /** Changes the dials given and keeps the others; undefined clears one. */
  turn(changes: WorkloadDials): Promise<void>
  error?: ProblemData
}

/** The sandbox's dials for a workload or an operator's resource. Undefined where there are none to turn. */
export function useDials(target: ObjectRef | undefined): Dials | undefined {
  const { cluster, sandbox, readOnly, actions } = usePortal()
  const { value } = useView('dials', sandbox && !readOnly ? target : undefined)
  const [turned, setTurned] = useState<{ name: string; dials: WorkloadDials }>()
  const [error, setError] = useState<ProblemData>()
  // The view is read only every few seconds; until it agrees, show what was turned.
  if (turned && (turned.name !== target?.name || dequal(turned.dials, value?.dials))) setTurned(undefined)
  if (!target || !value?.allowed) return undefined
  const dials = turned?.dials ?? value.dials
  return {
    dials,
    error,
    async turn(changes) {
      const next: WorkloadDials = JSON.parse(JSON.stringify({ ...dials, ...changes }))
      setTurned({ name: target.name, dials: next })
      const result = await delivered(actions.turnDial(cluster, { target, dials: next }))
      setError(result.error)
      if (result.error) setTurned(undefined)
    },
  }
}
