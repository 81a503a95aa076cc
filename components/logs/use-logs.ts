import { useEffect, useState } from 'react'
import { usePortal } from '@/lib/client/portal'
import { readEvents } from '@/lib/client/read-events'
import { LogBuffer, type LogState, NO_LINES } from '@/lib/core/features/logs/log-buffer'
import type { LogMessage, LogStatus } from '@/lib/core/features/logs/log-wire'
import type { ProblemData } from '@/lib/core/model/problem'

/** The server sends a sign of life every 4 s. */
const SILENCE_MS = 12_000
const RETRY_MS = 2000

export interface Logs extends LogState {
  status?: LogStatus
  error?: ProblemData
  reconnecting?: boolean
}

/** Keeps a log stream open while the tab is visible. Returns the way to end it. */
function followLogs(url: string, update: (changes: Partial<Logs>) => void): () => void {
  const buffer = new LogBuffer()
  let current = new AbortController()
  let timer: ReturnType<typeof setTimeout> | undefined

  function later(delay: number): void {
    clearTimeout(timer)
    timer = setTimeout(() => {
      update({ reconnecting: true })
      void connect()
    }, delay)
  }

  function close(): void {
    clearTimeout(timer)
    current.abort()
  }

  async function connect(): Promise<void> {
    close()
    if (document.hidden) return
    const { signal } = (current = new AbortController())
    let error: ProblemData | undefined
    buffer.reconnect()
    later(SILENCE_MS)
    const resume = buffer.lastAt === undefined ? '' : `&resumeAt=${buffer.lastAt}`
    const refusal = await readEvents<LogMessage>(url + resume, signal, ({ status, batches, error: said }) => {
      later(SILENCE_MS)
      error = said
      const following = said?.status === 404 ? [] : status?.following
      update({ ...buffer.add(batches, following), ...(status && { status, reconnecting: false, error: undefined }) })
    }).catch(() => undefined)
    if (signal.aborted) return
    error ??= refusal
    const passing = !error || error.status === 503 || error.status === 429
    update({ error, reconnecting: passing })
    if (passing) later(RETRY_MS)
    else clearTimeout(timer)
  }

  document.addEventListener('visibilitychange', connect)
  void connect()
  return () => {
    document.removeEventListener('visibilitychange', connect)
    close()
  }
}

export function useLogs(choice: Record<string, string>): Logs {
  const { cluster } = usePortal()
  const url = `/api/logs?${new URLSearchParams({ cluster, ...choice })}`
  const [held, setHeld] = useState<Logs & { url: string }>({ ...NO_LINES, url })
  useEffect(
    () =>
      followLogs(url, (changes) =>
        setHeld((before) => ({ ...(before.url === url ? before : NO_LINES), ...changes, url })),
      ),
    [url],
  )
  return held.url === url ? held : NO_LINES
}
