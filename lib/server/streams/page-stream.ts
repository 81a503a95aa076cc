import { dequal } from 'dequal'
import { z } from 'zod'
import { WINDOW } from '@/lib/core/live/page-topics'
import { type Loading, type Topic, topicSchema } from '@/lib/core/live/topics'
import { ALL, diffRows, type LiveStatus, type Message, topicKey, type Update, windowRows } from '@/lib/core/live/wire'
import { isRecord } from '@/lib/core/model/pointer'
import { parseInput, type Result } from '@/lib/core/model/problem'
import type { Row } from '@/lib/core/model/row'
import type { Caller } from '@/lib/engine/caller'
import { combinedStatus } from '@/lib/engine/readers/live/source'
import { readOnce, Subscription } from '@/lib/engine/readers/live/subscription'
import type { Grant } from '@/lib/engine/readers/live/feed'
import { operation, parseJson } from '@/lib/server/api/operation'
import { engine } from '@/lib/server/engine'
import { eventStream, formatEvent } from './event-stream'
import { grantAside, grantFleet } from '@/lib/engine/readers/live/fleet'
import { callerOn, fleetOf } from '@/lib/server/clusters'

/** A page is sent with whatever has come by then; its stream brings the rest. */
const FIRST_SCREEN_MS = 1200
const FIRST_SCREEN_ROWS = 50

const placedSchema = z.looseObject({ cluster: z.string().optional() })

/** Parsed one by one, so that a bad namespace in a link fails only the part of the page that uses it. */
function granter(given: unknown, page: string): (caller: Caller) => Promise<Grant> {
  let parsed: { cluster: string; topic: Topic } | undefined
  function parse(): NonNullable<typeof parsed> {
    const { cluster = page, ...rest } = parseInput(placedSchema, given)
    return { cluster, topic: parseInput(topicSchema, rest) }
  }
  return async (caller) => {
    const [{ cluster, topic }, { grant }] = [(parsed ??= parse()), engine()]
    if (cluster === ALL) return grantFleet(caller, fleetOf(caller), topic, grant)
    return cluster === page ? grant(caller, topic) : grantAside(callerOn(caller, cluster), topic, grant)
  }
}

function withoutLabels(row: object): object {
  if (!('labels' in row)) return row
  const { labels, ...rest } = row as Row
  return rest
}

function diffUpdate(sent: Result<unknown> | undefined, now: Result<unknown>): Omit<Update, 'topic'> | undefined {
  const [before, rows] = [windowRows(sent?.value), windowRows(now.value)]
  if (!rows) return sent && dequal(sent, now) ? undefined : now
  const value = { ...(now.value as object), rows: undefined }
  const same = before?.length === rows.length && rows.every((row, index) => row === before[index])
  if (same && dequal(value, { ...(sent?.value as object), rows: undefined })) return undefined
  return { value, patch: diffRows(before ?? [], rows).map(withoutLabels) }
}

const knownUpdates = new WeakMap<object, WeakMap<object, ReturnType<typeof diffUpdate>>>()

/** Viewers in step go from the same value to the same value, so the way between them is worked out once. */
function sharedUpdate(sent: Result<unknown> | undefined, now: Result<unknown>): ReturnType<typeof diffUpdate> {
  const [from, to] = [sent?.value, now.value]
  if (!isRecord(from) || !isRecord(to)) return diffUpdate(sent, now)
  if (from === to) return undefined
  const known = knownUpdates.get(to) ?? new WeakMap()
  if (!known.has(from)) knownUpdates.set(to, known.set(from, diffUpdate(sent, now)))
  return known.get(from)
}

const knownTexts = new WeakMap<object, string>()

/** The update's fields and closing brace, encoded once for all who get it. */
function encodeFields(update: Omit<Update, 'topic'>): string {
  if (!knownTexts.has(update))
    knownTexts.set(
      update,
      JSON.stringify(update)
        .replace(/^\{(?!\})/, '{,')
        .slice(1),
    )
  return knownTexts.get(update)!
}

/** The one stream of a tab. */
export function pageStream(request: Request, caller: Caller, topics: unknown[], page = caller.cluster): Response {
  return eventStream(request, caller, (wake) => {
    const subscriptions = topics.map((topic) => new Subscription(granter(topic, page), wake))
    const sent: (Result<unknown> | undefined)[] = []
    let sentStatus: LiveStatus | undefined
    return {
      check: (latest) => subscriptions.forEach((subscription) => void subscription.check(latest)),
      close: () => subscriptions.forEach((subscription) => subscription.close()),
      take(beat) {
        const updates = subscriptions.flatMap((subscription, topic) => {
          const now = subscription.read()
          const update = now && sharedUpdate(sent[topic], now)
          if (now) sent[topic] = now
          return update ? `{"topic":${topic}${encodeFields(update)}` : []
        })
        const status = combinedStatus(subscriptions.map((subscription) => subscription.status()))
        if (!beat && updates.length === 0 && dequal(status, sentStatus)) return ''
        sentStatus = status
        const head = JSON.stringify({ now: Date.now(), status } satisfies Omit<Message, 'updates'>).slice(0, -1)
        return formatEvent('message', `${head},"updates":[${updates.join()}]}`)
      },
    }
  })
}

const topicsSchema = z.array(z.unknown()).max(40)

export const getStream = operation({
  method: 'GET',
  path: '/api/stream',
  summary: 'The pages’ own stream. It is not public, and may change in any release.',
  query: { topics: z.string() },
  reply: 'text/event-stream',
  takesAll: true,
  handle: ({ request, caller, query, all }) =>
    pageStream(
      request,
      caller,
      parseInput(topicsSchema, parseJson(query.topics, 'topics')),
      all ? ALL : caller.cluster,
    ),
})

/** A page's first screen, by topic key. */
export async function preload(
  caller: Caller,
  page: string,
  ...topics: Topic[]
): Promise<Record<string, Result<unknown>>> {
  const entries = topics.map(async (topic): Promise<[string, Result<unknown>][]> => {
    const { result } = await readOnce(caller, granter(topic, page), { waitMs: FIRST_SCREEN_MS, enough: isWorthShowing })
    const isTable = 'count' in topic && topic.count === WINDOW
    const rows = windowRows(result?.value)?.slice(0, isTable ? FIRST_SCREEN_ROWS : undefined)
    return result
      ? [[topicKey(topic), rows ? { value: { ...(result.value as object), rows: rows.map(withoutLabels) } } : result]]
      : []
  })
  return Object.fromEntries((await Promise.all(entries)).flat())
}

/** A short list is about to be whole; a long one is shown as it comes. */
function isWorthShowing(value: unknown): boolean {
  const { loading, total = 0 } = value as { loading?: Loading; total?: number }
  return !loading || Math.max(total, loading.loaded) >= 100
}
