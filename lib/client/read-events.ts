import { createParser } from 'eventsource-parser'
import type { ProblemData } from '@/lib/core/model/problem'
import { heedRefusal, tabHeaders } from './tab-user'

/**
 * Reads server-sent events until the stream ends. Unlike EventSource it can tell why a request was refused: it
 * resolves to that problem.
 */
export async function readEvents<Data>(
  url: string,
  signal: AbortSignal,
  onData: (data: Data) => void,
): Promise<ProblemData | undefined> {
  const response = await fetch(url, { signal, cache: 'no-store', headers: tabHeaders() })
  if (!response.ok) {
    const refusal: ProblemData = { ...(await response.json()).error, status: response.status }
    heedRefusal(refusal)
    return refusal
  }
  const parser = createParser({ onEvent: ({ data }) => signal.aborted || onData(JSON.parse(data)) })
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader()
  for (let next = await reader.read(); !next.done; next = await reader.read()) parser.feed(next.value)
  return undefined
}
