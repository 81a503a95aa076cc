import { useEffect, useEffectEvent, useRef, useState } from 'react'
import type { Proposal } from '@/lib/core/live/proposal'
import type { Change } from '@/lib/core/model/change'
import type { ProblemData, Result } from '@/lib/core/model/problem'
import type { Review } from '@/lib/core/model/review'
import { delivered, usePortal } from './portal'
import { askReview } from './use-api'

/** Half-typed text is not worth a dry run. A count is asked for at once, unless one is on its way. */
const SETTLE_MS = 120

export interface ReviewState {
  /** While `busy`, it may still be that of the proposal before. */
  review?: Review
  /** Why there is no review. */
  error?: ProblemData
  /** Why the last Apply did not go through. */
  refusal?: ProblemData
  busy: boolean
  applying: boolean
  again(): void
  /** A reason changes no review, so it is not part of the proposal until now. */
  apply(accept: string[], reason?: string): Promise<Change | undefined>
}

/** Keeps a proposal's review current, and applies exactly the review that is on screen. */
export function useReview(proposal: Proposal, onResult?: (result: Result<Review>) => void): ReviewState {
  const { cluster, actions } = usePortal()
  const text = JSON.stringify(proposal)
  const [round, setRound] = useState(0)
  const [answer, setAnswer] = useState<{ text: string; round: number; result: Result<Review> }>()
  const [refused, setRefused] = useState<{ text: string; error: ProblemData }>()
  const [applying, setApplying] = useState(false)
  const isCount = 'intent' in proposal && proposal.intent.type === 'scale'
  const asking = useRef<Promise<unknown>>(undefined)
  const ask = useEffectEvent(() => askReview(cluster, JSON.parse(text)))
  const report = useEffectEvent((result: Result<Review>) => onResult?.(result))

  useEffect(() => {
    let wanted = true
    async function load(): Promise<void> {
      await asking.current
      if (!wanted) return
      const reply = ask()
      // A dragged slider has one dry run under way, and the next is of wherever it has got to.
      if (isCount) asking.current = reply
      const result = await reply
      if (!wanted) return
      setAnswer({ text, round, result })
      report(result)
    }
    const timer = isCount ? void load() : setTimeout(load, SETTLE_MS)
    return () => {
      wanted = false
      clearTimeout(timer)
    }
  }, [isCount, text, round])

  const again = (): void => setRound((before) => before + 1)
  const busy = answer?.text !== text || answer.round !== round
  return {
    review: answer?.result.value,
    error: busy ? undefined : answer.result.error,
    refusal: refused?.text === text ? refused.error : undefined,
    busy,
    applying,
    again,
    async apply(accept, reason) {
      const sent = reason && 'intent' in proposal ? { intent: { ...proposal.intent, reason } } : proposal
      setApplying(true)
      const { value, error } = await delivered(
        actions.apply(cluster, JSON.parse(JSON.stringify(sent)), {
          accept,
          reviewHash: answer?.result.value?.reviewHash,
        }),
      )
      setApplying(false)
      setRefused(error && { text, error })
      if (error?.status === 409) again()
      return value
    },
  }
}
