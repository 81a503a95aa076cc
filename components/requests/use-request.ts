import { useState } from 'react'
import { delivered, usePortal } from '@/lib/client/portal'
import type { ChangeRequest } from '@/lib/core/features/requests/request'
import type { Proposal } from '@/lib/core/live/proposal'
import type { Result } from '@/lib/core/model/problem'
import type { Review } from '@/lib/core/model/review'

export interface Requesting {
  reason: string
  setReason(reason: string): void
  sending: boolean
  result?: Result<ChangeRequest>
  send(): Promise<void>
}

/** Present where Apply becomes Request: in a team, for someone who may see a change but not make it. */
export function useRequest(proposal: Proposal, review: Review | undefined): Requesting | undefined {
  const { cluster, actions, team, readOnly } = usePortal()
  const [reason, setReason] = useState('')
  const [sending, setSending] = useState(false)
  const [answer, setAnswer] = useState<{ text: string; result: Result<ChangeRequest> }>()
  if (!team || readOnly || !review?.denied || !('intent' in proposal)) return undefined
  const text = JSON.stringify(proposal)
  return {
    reason,
    setReason,
    sending,
    result: answer?.text === text ? answer.result : undefined,
    async send() {
      setSending(true)
      setAnswer({ text, result: await delivered(actions.request(cluster, JSON.parse(text).intent, reason)) })
      setSending(false)
    },
  }
}
