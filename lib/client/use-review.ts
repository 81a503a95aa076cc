import { useEffect, useEffectEvent, useState } from 'react'
import type { Proposal } from '@/lib/core/live/proposal'
import type { Change } from '@/lib/core/model/change'
import type { ProblemData, Result } from '@/lib/core/model/problem'
import type { Review } from '@/lib/core/model/review'
import { delivered, usePortal } from './portal'

/** A dragged slider passes many values; only the one it rests on is worth a dry run. */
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
  const ask = useEffectEvent(() => delivered(actions.review(cluster, JSON.parse(text))))
  const report = useEffectEvent((result: Result<Review>) => onResult?.(result))

  useEffect(() => {
    let wanted = true
    const timer = setTimeout(async () => {
      const result = await ask()
      if (!wanted) return
      setAnswer({ text, round, result })
      report(result)
    }, SETTLE_MS)
    return () => {
      wanted = false
      clearTimeout(timer)
    }
  }, [text, round])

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
