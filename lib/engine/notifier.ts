import { createHmac, randomUUID } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import { type News, slackMessage } from '@/lib/core/features/notifications/news'
import { type Config, readSecret } from '@/lib/engine/runtime/config'
import { log } from '@/lib/engine/runtime/log'
import { systemClock } from '@/lib/engine/runtime/loop'

const TIMEOUT_MS = 10_000
const RETRY_AFTER_MS = [2000, 10_000, 60_000, 300_000, 1_800_000]
/** A dead webhook must not fill the memory. */
const MAX_WAITING = 1000
/** A crash loop goes in and out of `blocked` with each restart. */
const QUIET_MS = 3_600_000

type Hook = Config['notify'][number]

/** As Standard Webhooks has it, so that its libraries can verify. */
function sign(hook: Hook, id: string, body: string, now: number): Record<string, string> {
  const secret = readSecret(hook, 'secret')
  const timestamp = String(Math.floor(now / 1000))
  const headers = { 'webhook-id': id, 'webhook-timestamp': timestamp }
  if (!secret) return headers
  const key = secret.startsWith('whsec_') ? Buffer.from(secret.slice('whsec_'.length), 'base64') : secret
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')
  return { ...headers, 'webhook-signature': `v1,${signature}` }
}

/** Sends news to the configured webhooks in the background. The function that it returns never throws or waits. */
export function createNotifier(hooks: Hook[], publicUrl?: string, clock = systemClock): (news: News) => void {
  const told = new LRUCache<string, number>({ max: 5000 })
  const waiting = new Map<Hook, number>()

  /** Resolves to why it should be tried again, if it should. */
  async function post(hook: Hook, id: string, body: string): Promise<string | undefined> {
    const headers = { 'content-type': 'application/json', ...sign(hook, id, body, clock.now()) }
    // A redirect would be an address that the configuration does not name.
    const reply = await fetch(readSecret(hook, 'url')!, {
      method: 'POST',
      headers,
      body,
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    })
    await reply.body?.cancel()
    if (reply.status >= 500 || [408, 429].includes(reply.status)) return `it answered ${reply.status}`
    if (!reply.ok) log.error({ hook: hooks.indexOf(hook), status: reply.status }, 'A webhook refused a notification')
    return undefined
  }

  async function deliver(hook: Hook, news: News): Promise<void> {
    const { path, ...shown } = news
    const url = publicUrl && publicUrl + path
    const at = new Date(clock.now()).toISOString()
    const [id, body] = [
      randomUUID(),
      JSON.stringify(hook.format === 'slack' ? slackMessage(news, url) : { ...shown, at, url }),
    ]
    for (const pause of [...RETRY_AFTER_MS, undefined]) {
      // The error may quote the URL, which is a secret.
      const failure = await post(hook, id, body).catch(() => 'it could not be reached')
      if (!failure) return
      if (!pause) return log.error({ hook: hooks.indexOf(hook), failure }, 'A notification was given up')
      await new Promise<void>((resolve) => clock.at(clock.now() + pause, resolve))
    }
  }

  return (news) => {
    const key = `${news.type} ${news.id}`
    if (news.type === 'change.blocked' && clock.now() - (told.get(key) ?? -Infinity) < QUIET_MS) return
    told.set(key, clock.now())
    for (const hook of hooks) {
      if (hook.namespaces && !news.namespaces.some((name) => hook.namespaces?.includes(name))) continue
      const count = (by: number): unknown => waiting.set(hook, (waiting.get(hook) ?? 0) + by)
      if ((waiting.get(hook) ?? 0) >= MAX_WAITING) {
        log.error({ hook: hooks.indexOf(hook) }, 'A notification was dropped: too many are waiting')
        continue
      }
      count(1)
      void deliver(hook, news).finally(() => count(-1))
    }
  }
}
