import { dequal } from 'dequal'
import type { TopicOf } from '@/lib/core/live/topics'
import { type LiveStatus, topicKey } from '@/lib/core/live/wire'
import type { Read } from '@/lib/core/model/facts'
import { isKind } from '@/lib/core/model/kinds'
import { errorMessage, isProblem } from '@/lib/core/model/problem'
import type { Row } from '@/lib/core/model/row'
import { parseSelector, selects } from '@/lib/core/model/selector'
import { VIEWS, watchedKinds } from '@/lib/core/registry'
import { type Caller, watcherFor } from '@/lib/engine/caller'
import { type FactCache, type FactRequest, readFacts } from '@/lib/engine/readers/kube/read-facts'
import { type Grant, sharedGrant, SharedState } from './feed'
import { combinedStatus, Source } from './source'

const TICK_MS = 2500
/** How long an answer stands. Those that a watch covers are read again only so that revoked access shows. */
const MAX_AGE_MS = { watched: 15_000, objects: 10_000, path: 4000, access: 4000 }
/** A tick may come late, and a read may take its time; older than this, an answer is shown to nobody. */
const ACCESS_LIMIT_MS = 28_000
const LEAST_GAP_MS = 100

function triggerKey(need: FactRequest): string | undefined {
  if (need.type !== 'objects' || !need.namespace) return undefined
  return isKind(need.resource, ...watchedKinds()) ? `${need.resource.kind} ${need.namespace}` : undefined
}

function concerns(need: FactRequest, row: Row): boolean {
  if (need.type !== 'objects') return false
  return need.name ? need.name === row.name : selects(parseSelector(need.labelSelector ?? ''), row.labels)
}

/**
 * A view, read as its caller and kept live. Shared watches only say which of its reads to repeat, so nothing that
 * they hold can reach the page this way.
 */
class LiveView extends SharedState {
  readonly lingerMs = 10_000
  private value?: unknown
  private error?: unknown
  private own: LiveStatus = { live: true, since: Date.now() }
  private readAt = Date.now()
  private readonly answers: FactCache = new Map()
  private readonly outdated = new Set<string>()
  private readonly triggers = new Map<string, Source<Row>>()
  private readonly ticker = setInterval(() => this.expire(), TICK_MS).unref()
  private state: 'idle' | 'reading' | 'again' | 'closed' = 'idle'
  /** What changed while a read was under way, which may not have seen it. */
  private meanwhile: [string, Row][] = []

  constructor(
    private readonly caller: Caller,
    private readonly topic: TopicOf<'view'>,
  ) {
    super()
    this.refresh()
  }

  read(): unknown {
    if (this.error) throw this.error
    return Date.now() - this.readAt > ACCESS_LIMIT_MS ? undefined : this.value
  }

  status(): LiveStatus {
    const working = [...this.triggers.values()].filter((source) => ![403, 404].includes(source.failure()?.status ?? 0))
    return combinedStatus([this.own, ...working.map((source) => source.status())])
  }

  close(): void {
    this.state = 'closed'
    clearInterval(this.ticker)
    for (const source of this.triggers.values()) source.close()
  }

  private expire(): void {
    for (const [key, { need, at }] of this.answers) {
      const watched = this.triggers.get(triggerKey(need) ?? '')?.status().live
      if (Date.now() - at > MAX_AGE_MS[watched ? 'watched' : need.type]) this.outdated.add(key)
    }
    this.refresh()
  }

  private touch(trigger: string, row?: Row): void {
    for (const [key, { need }] of this.answers) {
      const same = need.type === 'objects' && `${need.resource.kind} ${need.namespace}` === trigger
      if (same && !this.outdated.has(key) && (!row || concerns(need, row))) this.outdated.add(key)
    }
    if (this.outdated.size > 0) this.refresh()
  }

  private refresh(): void {
    if (this.state === 'reading') this.state = 'again'
    if (this.state === 'idle') void this.readAgain()
  }

  private async readAgain(): Promise<void> {
    this.state = 'reading'
    const began = Date.now()
    for (const key of this.outdated) this.answers.delete(key)
    this.outdated.clear()
    await this.readView()
    if (this.isClosed()) return
    this.wake()
    this.followReads()
    // A view that is costly to read is read less often.
    const rest = Math.min(Math.max(LEAST_GAP_MS, 2 * (Date.now() - began)), TICK_MS)
    setTimeout(() => {
      if (this.isClosed()) return
      for (const [trigger, row] of this.meanwhile.splice(0)) this.touch(trigger, row)
      const again = this.state === 'again'
      this.state = 'idle'
      if (again) this.refresh()
    }, rest).unref()
  }

  private isClosed(): boolean {
    return this.state === 'closed'
  }

  private async readView(): Promise<void> {
    const { name, target } = this.topic
    let reason: string | undefined
    try {
      const value = await readFacts<unknown>(this.caller, (facts) => VIEWS[name](facts, target), this.answers)
      if (!dequal(value, this.value)) this.value = value
      this.error = undefined
      this.readAt = Math.min(Date.now(), ...[...this.answers.values()].map(({ at }) => at))
    } catch (error) {
      const passing = isProblem(error) && (error.status === 503 || error.status === 401)
      if (passing) reason = errorMessage(error)
      if (!passing || this.value === undefined) this.error = error
    }
    this.own = { live: !reason, since: this.own.live === !reason ? this.own.since : Date.now(), reason }
  }

  private followReads(): void {
    for (const { need, answer } of [...this.answers.values()]) {
      const key = triggerKey(need)
      if (!key || need.type !== 'objects' || this.triggers.has(key) || (answer as Read<unknown>).gap === 'forbidden')
        continue
      const { group, kind } = need.resource
      const row = (before?: Row, after?: Row): void => {
        for (const changed of new Set([before, after])) if (changed) this.noteChange(key, changed)
      }
      const scope = { kind: { group, kind }, namespaces: [need.namespace] }
      this.triggers.set(key, new Source(watcherFor(this.caller), scope, { row, status: () => this.wake() }))
      // It may have changed between the read and now.
      this.touch(key)
    }
  }

  private noteChange(trigger: string, row: Row): void {
    if (this.state !== 'idle') this.meanwhile.push([trigger, row])
    else this.touch(trigger, row)
  }
}

export function grantView(caller: Caller, topic: TopicOf<'view'>): Grant {
  return sharedGrant(
    `${caller.key} ${topicKey(topic)}`,
    () => new LiveView(caller, topic),
    (view) => view.read(),
  )
}
