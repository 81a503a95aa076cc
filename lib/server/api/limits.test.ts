import { expect, it } from 'vitest'
import { eventStream, MAX_STREAMS } from '@/lib/server/streams/event-stream'
import { limitRate, MAX_BODY_BYTES, readBody } from './limits'

it('allows a burst, then a steady rate, for each caller by itself', () => {
  const allowed = (key, now) =>
    Array.from({ length: 2000 }).filter(() => {
      try {
        return limitRate({ key }, now) ?? true
      } catch (error) {
        expect(error).toMatchObject({ status: 429 })
        return false
      }
    }).length
  expect([allowed('a', 0), allowed('a', 1000), allowed('b', 1000)]).toEqual([2000, 100, 2000])
})

it('stops reading an endless body at the limit', async () => {
  let sent = 0
  const body = new ReadableStream({
    pull: (controller) => controller.enqueue(new Uint8Array(((sent += 65_536), 65_536))),
  })
  await expect(
    readBody(new Request('http://localhost', { method: 'POST', body, duplex: 'half' } as any)),
  ).rejects.toMatchObject({ status: 413 })
  expect(sent).toBeLessThan(2 * MAX_BODY_BYTES)
})

it('limits a caller’s streams, asks nothing for a reader that is not reading, and frees those that leave', async () => {
  const counts = { taken: 0, closed: 0 }
  const producer = { check() {}, take: () => `${++counts.taken}`, close: () => counts.closed++ }
  const open = (signal?: AbortSignal) =>
    eventStream(new Request('http://localhost', { signal }), { key: 'a' } as any, () => producer)
  open(AbortSignal.abort())
  const streams = Array.from({ length: MAX_STREAMS }, () => open())
  expect(() => open()).toThrow(/limit is 1500 open streams/)
  await Promise.all(streams.map(({ body }) => body!.cancel()))
  await open().body!.cancel()
  expect(counts).toEqual({ taken: 0, closed: MAX_STREAMS + 2 })
})
