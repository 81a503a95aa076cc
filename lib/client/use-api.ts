import { useState } from 'react'
import type { ProblemData, Result } from '@/lib/core/model/problem'
import { delivered, usePortal } from './portal'
import { heedRefusal, tabHeaders } from './tab-user'

type Method = 'GET' | 'POST' | 'PUT' | 'DELETE'

async function send<Reply>(cluster: string, method: Method, path: string, body?: unknown): Promise<Result<Reply>> {
  const url = new URL(`/api/v1${path}`, location.origin)
  url.searchParams.set('cluster', cluster)
  const response = await fetch(url, { method, headers: tabHeaders(), body: JSON.stringify(body) })
  const reply = await response.json()
  if (response.ok) return { value: reply }
  const error = { ...reply.error, status: response.status }
  heedRefusal(error)
  return { error }
}

/** Calls a public route, below /api/v1, as the tab's user. */
export function callApi<Reply>(cluster: string, method: Method, path: string, body?: unknown): Promise<Result<Reply>> {
  return delivered(send(cluster, method, path, body))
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
