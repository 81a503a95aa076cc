import { z } from 'zod'
import { type Gap, type Sighting, sightingSchema } from './entry'

// The timeline is stored as segments: the newest takes what comes, and the oldest goes when the budget is spent.

export const SEGMENT_FORMAT = 1
export const SEGMENT_BYTES = 64 * 1024
export const KEEP_MS = 30 * 86_400_000
/** So that age, too, removes whole segments. */
const SEGMENT_MS = 86_400_000

/** How many segments each keeps of a cluster. They are apart, so that a storm of warnings pushes out no write. */
export const TRACKS = { writes: 192, signals: 64 }
export type Track = keyof typeof TRACKS

/** A time in which nothing was missed. With no namespace, in the whole cluster. */
const spanSchema = z.object({ from: z.number(), to: z.number(), namespace: z.string().optional() })
export type Span = z.infer<typeof spanSchema>

export const segmentSchema = z.object({
  format: z.literal(SEGMENT_FORMAT),
  id: z.string(),
  cluster: z.string(),
  track: z.enum(['writes', 'signals']),
  number: z.int(),
  openedAt: z.number(),
  watched: z.array(spanSchema),
  entries: z.array(sightingSchema),
})
export type Segment = z.infer<typeof segmentSchema>

export function trackOf({ type }: Sighting): Track {
  return type === 'write' || type === 'rollout' ? 'writes' : 'signals'
}

export function byteSize(value: unknown): number {
  return new TextEncoder().encode(JSON.stringify(value)).length
}

/** As many of `entries` as fit, in order. None if the segment is full or old, and a new one must be opened. */
export function takeFitting(segment: Segment, entries: Sighting[], now: number): Sighting[] | undefined {
  let room = SEGMENT_BYTES - byteSize(segment)
  const full = room < (entries[0] ? byteSize(entries[0]) + 1 : 0)
  if (full || now - segment.openedAt > SEGMENT_MS) return undefined
  return entries.filter((entry) => room >= 0 && (room -= byteSize(entry) + 1) >= 0)
}

export function isExpired({ openedAt }: Segment, now: number): boolean {
  return now - openedAt > KEEP_MS + SEGMENT_MS
}

export function joinSpans(spans: Span[]): Span[] {
  const joined: Span[] = []
  for (const span of spans.toSorted((a, b) => a.from - b.from)) {
    const last = joined.findLast(({ namespace }) => namespace === span.namespace)
    if (last && span.from <= last.to) last.to = Math.max(last.to, span.to)
    else joined.push({ ...span })
  }
  return joined
}

/** The times that no span covers in a namespace, newest first. A span that lasts ends at Infinity. */
export function findGaps(spans: Span[], namespace: string): Gap[] {
  const own = spans.filter((span) => (span.namespace ?? namespace) === namespace)
  const joined = joinSpans(own.map(({ from, to }) => ({ from, to })))
  const stamp = (time?: number): string | undefined => (time === undefined ? undefined : new Date(time).toISOString())
  return [...joined, undefined]
    .flatMap((next, index) => {
      const from = joined[index - 1]?.to
      return from === Infinity ? [] : { from: stamp(from), to: stamp(next?.from) }
    })
    .reverse()
}
