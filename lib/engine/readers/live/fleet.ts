import { FLEET_TOPICS, type FleetTopic, memberTopic, mergeValues } from '@/lib/core/live/fleet'
import type { ClusterGap, Topic } from '@/lib/core/live/topics'
import type { LiveStatus } from '@/lib/core/live/wire'
import { Problem, type Result } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import type { Feed, Grant } from './feed'
import { Subscription } from './subscription'

/** The clusters that one person has. */
export interface Fleet {
  names: string[]
  /** Contexts that have not been picked, and are not contacted. */
  skipped: string[]
  /** Throws for one that they cannot act on. */
  callerOn(name: string): Caller
}

type Granter = (caller: Caller, topic: Topic) => Promise<Grant>

const RECHECK_MS = 4000
/** Clusters that answer within this time appear together. */
const GRACE_MS = 100
/** Only after this long is a cluster named as slow. */
const PATIENCE_MS = 1500
const LIVE: LiveStatus = { live: true, since: 0 }

/** One cluster's feed. It checks its own access, so that a slow cluster holds no other up. */
class Member {
  result?: Result<unknown>
  readonly subscription: Subscription
  private readonly timer: NodeJS.Timeout
  private changed = false

  constructor(
    readonly name: string,
    caller: Caller,
    grant: () => Promise<Grant>,
    wake: () => void,
  ) {
    this.subscription = new Subscription(grant, () => ((this.changed = true), wake()))
    const check = (): void => void this.subscription.check(caller)
    this.timer = setInterval(check, RECHECK_MS).unref()
    check()
  }

  read(): Result<unknown> | undefined {
    if (this.changed) this.result = this.subscription.read() ?? this.result
    this.changed = false
    return this.result
  }

  close(): void {
    clearInterval(this.timer)
    this.subscription.close()
  }
}

const tagged = new WeakMap<object, object>()

/** A row belongs to one cluster, and its copy stays the same object, so that a stream sends only what moved. */
function withCluster<Row extends object>(row: Row, cluster: string): Row {
  if ('cluster' in row) return row
  if (!tagged.has(row)) tagged.set(row, { ...row, cluster })
  return tagged.get(row) as Row
}

function describeGap({ name: cluster, result, subscription }: Member, isLate: boolean): ClusterGap[] {
  const { live, reason } = subscription.status()
  if (result?.error) return [{ cluster, state: 'failed', message: result.error.message }]
  if (!live) return [{ cluster, state: result ? 'stale' : 'failed', message: reason }]
  return !result && isLate ? [{ cluster, state: 'waiting' }] : []
}

/** A topic over all clusters. Those that are slow, dead or forbidden are named in its `gaps`. */
export function grantFleet(caller: Caller, fleet: Fleet, given: Topic, grant: Granter): Grant {
  if (!FLEET_TOPICS.includes(given.type))
    throw new Problem(400, 'one-cluster', 'This is shown for one cluster at a time. Choose one.')
  const topic = given as FleetTopic
  function open(wake: () => void): Feed {
    const members = fleet.names.map(
      (name) => new Member(name, caller, async () => grant(fleet.callerOn(name), memberTopic(topic)), wake),
    )
    let [isDue, isLate] = [false, false]
    const timers = [
      setTimeout(() => ((isDue = true), wake()), GRACE_MS),
      setTimeout(() => ((isLate = true), wake()), PATIENCE_MS),
    ]
    return {
      read() {
        const results = members.map((member) => member.read())
        const answered = members.filter(({ result }) => result?.value !== undefined)
        const [refusal] = results.flatMap((result) => result?.error ?? [])
        if (refusal && results.every((result) => result?.error))
          throw new Problem(refusal.status, refusal.code, refusal.message, refusal)
        if (answered.length === 0 || (!isDue && results.includes(undefined))) return undefined
        const gaps = [
          ...members.flatMap((member) => describeGap(member, isLate)),
          ...fleet.skipped.map((cluster): ClusterGap => ({ cluster, state: 'skipped' })),
        ]
        const values = answered.map(({ result }) => result!.value)
        return { ...mergeValues(topic, values, (row, member) => withCluster(row, answered[member]!.name)), gaps }
      },
      status() {
        const all = members.map(({ subscription }) => subscription.status())
        return all.some(({ live }) => live) ? LIVE : (all[0] ?? LIVE)
      },
      close() {
        timers.forEach(clearTimeout)
        for (const member of members) member.close()
      },
    }
  }
  return { key: JSON.stringify([caller.key, fleet.names, fleet.skipped]), open }
}

/** A topic of another cluster than the page's. If that is not live, only this topic says so. */
export function grantAside(caller: Caller, topic: Topic, grant: Granter): Grant {
  function open(wake: () => void): Feed {
    const member = new Member(caller.cluster, caller, () => grant(caller, topic), wake)
    return {
      read() {
        const [{ value, error } = {}, { live, reason = '' }] = [member.read(), member.subscription.status()]
        if (error) throw new Problem(error.status, error.code, error.message, error)
        if (!live) throw new Problem(503, 'unreachable', reason)
        return value
      },
      status: () => LIVE,
      close: () => member.close(),
    }
  }
  return { key: caller.key, open }
}
