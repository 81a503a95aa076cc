import { EventSourceParserStream } from 'eventsource-parser/stream'
import { actionIds } from './entrances'

export type Visitor = ReturnType<typeof visitor>

/** Calls routes, actions and streams with these headers, and keeps what it sent and heard. */
export function visitor(url: string, headers: Record<string, string>) {
  const exchanges: { sent: string; heard: string }[] = []

  function open(path: string, init: RequestInit = {}) {
    return fetch(url + path, { redirect: 'manual', ...init, headers: { origin: url, ...headers, ...init.headers } })
  }

  async function call(path: string, body?: unknown, more?: Record<string, string>, method?: string) {
    const sent = typeof body === 'string' ? body : JSON.stringify(body)
    const response = await open(path, { method: method ?? (sent ? 'POST' : 'GET'), body: sent, headers: more })
    const text = await response.text()
    exchanges.push({ sent: path + sent, heard: text })
    return { status: response.status, text }
  }

  /** The data of a stream's events; none if it is refused. */
  async function* events(path: string) {
    const response = await open(path)
    if (!response.ok) return void exchanges.push({ sent: path, heard: await response.text() })
    const parsed = response.body!.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream())
    for await (const { data } of parsed) {
      exchanges.push({ sent: path, heard: data })
      yield JSON.parse(data)
    }
  }

  const topics = (...wanted: object[]) =>
    events(`/api/stream?${new URLSearchParams({ topics: JSON.stringify(wanted) })}`)

  return {
    exchanges,
    call,
    events,
    topics,
    act: (name: string, ...input: unknown[]) => call('/', ['', '', ...input], { 'next-action': actionIds()[name] }),
    /** A topic's first whole value as text, or '' if it is refused. */
    async topic(topic: object) {
      let text = ''
      for await (const { updates } of topics(topic)) {
        const [update] = updates
        if (update?.error) break
        if (update) text += JSON.stringify(update)
        if (update && !update.value?.loading) return text
      }
      return ''
    },
  }
}
