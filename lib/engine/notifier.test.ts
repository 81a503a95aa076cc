import { createHmac } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { expect, onTestFinished, test, vi } from 'vitest'
import { requestNews } from '@/lib/core/features/notifications/news'
import { parseConfig } from '@/lib/engine/runtime/config'
import { testClock } from '@/test/clock'
import stored from '@/test/formats/request-1.json'
import { createNotifier } from './notifier'

const NASTY = '<!channel> @here *bold* <https://evil.example|click> [a](https://evil.example) & co'
const news = requestNews(undefined, { ...stored, reason: NASTY, summary: NASTY, requestedBy: NASTY } as any)!

/** A webhook that answers with these statuses, and then with 200. */
async function scene(entry: object, ...statuses: number[]) {
  const heard: { headers: any; body: string }[] = []
  const server = createServer(async (request, response) => {
    heard.push({ headers: request.headers, body: Buffer.concat(await request.toArray()).toString() })
    response.writeHead(statuses.shift() ?? 200, { location: '/elsewhere' }).end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  vi.stubEnv('HOOK', `http://127.0.0.1:${(server.address() as any).port}/`).stubEnv('HOOK_SECRET', 'whsec_a2V5')
  const clock = testClock()
  const { notify } = parseConfig(JSON.stringify({ notify: [{ urlEnv: 'HOOK', ...entry }] }), 'config.yaml')
  const hears = (count: number) =>
    expect.poll(() => (clock.advance(60_000), heard.length), { timeout: 20_000 }).toBe(count)
  return { heard, hears, send: createNotifier(notify, 'https://trimtab.example.com', clock) }
}

test('JSON is signed, and sent again under the same id until it is taken', async () => {
  const { heard, hears, send } = await scene({ secretEnv: 'HOOK_SECRET' }, 503, 429)
  send(news)
  await hears(3)
  const { headers, body } = heard[2]
  const signed = `${heard[0].headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`
  expect(headers['webhook-signature']).toBe(`v1,${createHmac('sha256', 'key').update(signed).digest('base64')}`)
  expect(JSON.parse(body)).toMatchObject({
    type: 'request.pending',
    message: NASTY,
    url: expect.stringMatching(/^https:..trimtab.example.com.requests/),
  })
})

test('in Slack’s format, users’ text is no markup and mentions nobody', async () => {
  const { heard, hears, send } = await scene({ format: 'slack' })
  send(news)
  await hears(1)
  const { text, mrkdwn, blocks } = JSON.parse(heard[0].body)
  const parts = blocks.flatMap((block) => block.elements ?? block.text)
  expect([mrkdwn, parts.map(({ type }) => type)]).toEqual([false, ['plain_text', 'plain_text', 'plain_text', 'mrkdwn']])
  for (const one of [text, ...parts.slice(0, 3).map((part) => part.text)]) expect(one).not.toMatch(/[<>]|@here|\]\(/)
})

test('a hook hears only of its namespaces, of a flapping change once, and is not followed elsewhere', async () => {
  const { heard, hears, send } = await scene({ namespaces: ['team-a'] }, 307)
  const blocked = { ...news, type: 'change.blocked', namespaces: ['team-b', 'team-a'] }
  for (const one of [{ ...news, namespaces: ['team-b'] }, blocked, blocked]) send(one)
  await hears(1)
  send({ ...blocked, type: 'change.failed' })
  await hears(2)
  expect(heard.map(({ body }) => JSON.parse(body).type)).toEqual(['change.blocked', 'change.failed'])
})
