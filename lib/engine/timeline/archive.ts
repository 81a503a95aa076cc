import type { Sighting } from '@/lib/core/features/timeline/entry'
import {
  isExpired,
  joinSpans,
  type Segment,
  SEGMENT_FORMAT,
  segmentSchema,
  type Span,
  takeFitting,
  type Track,
  trackOf,
  TRACKS,
} from '@/lib/core/features/timeline/segments'
import { fingerprint } from '@/lib/core/model/fingerprint'
import type { Store } from '@/lib/engine/store/record'
import { Records } from '@/lib/engine/store/records'

/** The stored timeline. Every replica offers what it saw, and what is there already is not stored twice. */
export class Archive {
  readonly records: Records<Segment>

  constructor(store: Store) {
    this.records = new Records(store, { schema: segmentSchema })
  }

  /** Oldest first. */
  async read(cluster: string): Promise<{ segments: Segment[]; faults: string[] }> {
    const all = await this.records.list({ watched: true })
    const segments = all.flatMap(({ value }) => (value?.cluster === cluster ? value : []))
    return { segments: segments.sort((a, b) => a.number - b.number), faults: all.flatMap(({ fault }) => fault ?? []) }
  }

  /** Throws if another replica was quicker. Offering the same again is then harmless. */
  async append(cluster: string, sightings: Sighting[], spans: Span[], now: number): Promise<void> {
    for (const track of Object.keys(TRACKS) as Track[]) {
      const own = sightings.filter((one) => trackOf(one) === track)
      await this.appendTo(cluster, track, own, track === 'writes' ? spans : [], now)
    }
  }

  private async appendTo(
    cluster: string,
    track: Track,
    offered: Sighting[],
    spans: Span[],
    now: number,
  ): Promise<void> {
    const prefix = `${fingerprint(cluster)}-${track}-`
    const numberOf = ({ id }: { id: string }): number => Number(id.slice(prefix.length))
    const all = (await this.records.list({ watched: true }))
      .filter(({ id }) => id.startsWith(prefix))
      .sort((a, b) => numberOf(a) - numberOf(b))
    const stored = new Set(
      offered.length > 0 ? all.flatMap(({ value }) => value?.entries.map(({ id }) => id) ?? []) : [],
    )
    let rest = offered.filter(({ id }) => !stored.has(id))
    let watched = spans
    let head: { value?: Segment; version?: string } | undefined = all.at(-1)
    let number = all.length > 0 ? numberOf(all.at(-1)!) : 0
    while (rest.length > 0 || watched.length > 0) {
      const segment = head?.value && { ...head.value, watched: joinSpans([...head.value.watched, ...watched]) }
      const taken = segment && takeFitting(segment, rest, now)
      if (!taken) {
        number++
        head = {
          value: {
            format: SEGMENT_FORMAT,
            id: prefix + number,
            cluster,
            track,
            number,
            openedAt: now,
            watched: [],
            entries: [],
          },
        }
        continue
      }
      const value = { ...segment, entries: [...segment.entries, ...taken] }
      const version = await this.records.save(value, head?.version)
      if (!version) throw new Error('Another replica has just written the timeline.')
      head = { value, version }
      rest = rest.slice(taken.length)
      watched = []
    }
    for (const { id, value } of all) {
      if (value && (value.number <= number - TRACKS[track] || isExpired(value, now)))
        await this.records.store.remove(id)
    }
  }
}
