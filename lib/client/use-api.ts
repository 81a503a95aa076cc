import { useEffect, useState } from 'react'
import type { ProblemData, Result } from '@/lib/core/model/problem'
import { delivered, usePortal } from './portal'
import { tabHeaders } from './tab-user'
import type { Proposal } from '@/lib/core/live/proposal'
import type { Review } from '@/lib/core/model/review'

type Method = 'GET' | 'POST' | 'PUT' | 'DELETE'

async function send<Reply>(cluster: string, method: Method, path: string, body?: unknown): Promise<Result<Reply>> {
  const url = new URL(path, location.origin)
  url.searchParams.set('cluster', cluster)
  const response = await fetch(url, { method, headers: tabHeaders(), body: JSON.stringify(body) })
  const reply = await response.json()
  // A refusal never leaves the page, which may hold what was typed.
  return response.ok ? { value: reply } : { error: { ...reply.error, status: response.status } }
}

/** Calls a public route, below /api/v1, as the tab's user. */
export function callApi<Reply>(cluster: string, method: Method, path: string, body?: unknown): Promise<Result<Reply>> {
  return delivered(send(cluster, method, `/api/v1${path}`, body))
}

export async function askReview(cluster: string, proposal: Proposal): Promise<Result<Review>> {
  const { value, error } = await delivered(send<Result<Review>>(cluster, 'POST', '/api/review', proposal))
  return error ? { error } : value
}

export interface Api {
  busy: boolean
  /** Why the last call failed. */
  error?: ProblemData
  call<Reply>(method: Method, path: string, body?: unknown): Promise<Reply | undefined>
}

/** For buttons that each call a route. */
export function useApi(): Api {
  const { cluster } = usePortal()
  const [state, setState] = useState<Omit<Api, 'call'>>({ busy: false })
  return {
    ...state,
    async call<Reply>(method: Method, path: string, body?: unknown) {
      setState({ busy: true })
      const { value, error } = await callApi<Reply>(cluster, method, path, body)
      setState({ busy: false, error })
      return value
    },
  }
}

/** Asks a route that changes nothing, again whenever the question or `turn` changes. The last reply stays meanwhile. */
export function useReply<Reply>(
  path: string | undefined,
  { body, turn, settleMs = 0 }: { body?: unknown; turn?: number; settleMs?: number } = {},
): Partial<Result<Reply>> & { current: boolean } {
  const { cluster } = usePortal()
  const question = JSON.stringify({ cluster, path, body })
  const [answer, setAnswer] = useState<{ question: string; result: Result<Reply> }>()
  useEffect(() => {
    const { cluster, path, body } = JSON.parse(question)
    if (!path) return
    let wanted = true
    const timer = setTimeout(async () => {
      const result = await callApi<Reply>(cluster, body ? 'POST' : 'GET', path, body)
      if (wanted) setAnswer({ question, result })
    }, settleMs)
    return () => ((wanted = false), clearTimeout(timer))
  }, [question, turn, settleMs])
  return { ...answer?.result, current: answer?.question === question }
}
