import type { TopicOf } from '@/lib/core/live/topics'
import { type LiveStatus, topicKey } from '@/lib/core/live/wire'
import type { Facts } from '@/lib/core/model/facts'
import { isKind } from '@/lib/core/model/kinds'
import { VIEWS, watchedKinds } from '@/lib/core/registry'
import { type Caller, watcherFor } from '@/lib/engine/caller'
import { type FactRequest, type Knowledge, readFacts } from '@/lib/engine/readers/kube/read-facts'
import { type Grant, sharedGrant } from './feed'
import { LoadedState } from './loaded-feed'
import { combinedStatus } from './source'
import { WatchedReads } from './watched-reads'

const TICK_MS = 2500
/** How long an answer stands. Those that a watch covers are read again only so that revoked access shows. */
const MAX_AGE_MS = { watched: 15_000, objects: 10_000, path: 4000, access: 4000 }
/** A tick may come late, and a read may take its time; older than this, an answer is shown to nobody. */
const ACCESS_LIMIT_MS = 28_000

/** A view, read as its caller and kept live. */
class LiveView extends LoadedState<unknown> {
  readonly lingerMs = 10_000
  private readAt = Date.now()
  private owners?: Knowledge['owners']
  private readonly reads = new WatchedReads(
    (kind) => (isKind(kind, ...watchedKinds(this.known().owners)) ? watcherFor(this.caller) : undefined),
    () => {
      // A watch that broke shows at once, while the read that it caused may hang.
      this.wake()
      this.loop.wake()
    },
    () => this.caller,
  )

  constructor(
    private readonly known: () => Knowledge,
    private readonly caller: Caller,
    private readonly topic: TopicOf<'view'>,
  ) {
    super(TICK_MS)
    this.loop.wake()
  }

  override read(): unknown {
    const value = super.read()
    return Date.now() - this.readAt > ACCESS_LIMIT_MS ? undefined : value
  }

  override status(): LiveStatus {
    return combinedStatus([super.status(), ...this.reads.statuses()])
  }

  override close(): void {
    super.close()
    this.reads.close()
  }

  protected async load(): Promise<unknown> {
    const { reads, caller, topic } = this
    const { cache } = reads
    // A schema is large, and seldom changes.
    const isSteady = (request: FactRequest): boolean =>
      reads.covers(request) || (request.type === 'path' && request.path.startsWith('/openapi/'))
    reads.expire((request, at) => Date.now() - at > MAX_AGE_MS[isSteady(request) ? 'watched' : request.type])
    // A new owner takes its counts from a resource that nothing has watched so far.
    const known = this.known()
    if (known.owners !== this.owners) reads.expire((request) => !isSteady(request))
    this.owners = known.owners
    const view = (facts: Facts): unknown => VIEWS[topic.name](facts, topic.target)
    const value = await reads.during(() => readFacts(known, caller, view, { cache })).finally(() => reads.follow())
    this.readAt = Math.min(Date.now(), ...[...cache.values()].map(({ at }) => at))
    return value
  }
}

export function grantView(known: () => Knowledge, caller: Caller, topic: TopicOf<'view'>): Grant {
  return sharedGrant(
    `${caller.key} ${topicKey(topic)}`,
    () => new LiveView(known, caller, topic),
    (view) => view.read(),
  )
}
