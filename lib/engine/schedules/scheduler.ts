import { dequal } from 'dequal'
import pLimit from 'p-limit'
import { covers, type Night, nextChangeOfState, nightOf, rulingNight } from '@/lib/core/features/schedules/next-move'
import { addSavings, explainNoRight, listCovered } from '@/lib/core/features/schedules/plan-night'
import {
  definitionSchema,
  type ScheduleRecord,
  scheduleRecordSchema,
  type Sleeper,
} from '@/lib/core/features/schedules/schedule'
import { DEPLOYMENT, STATEFUL_SET } from '@/lib/core/model/kinds'
import { nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import { errorMessage, isProblem, Problem } from '@/lib/core/model/problem'
import type { Row } from '@/lib/core/model/row'
import { CRON_JOB } from '@/lib/core/model/workload-kinds'
import type { Caller } from '@/lib/engine/caller'
import type { EngineContext } from '@/lib/engine/context'
import { redeem } from '@/lib/engine/delegation'
import { can } from '@/lib/engine/readers/kube/access'
import { readFacts } from '@/lib/engine/readers/kube/read-facts'
import { Source } from '@/lib/engine/readers/live/source'
import { log } from '@/lib/engine/runtime/log'
import { Loop } from '@/lib/engine/runtime/loop'
import { type Errand, moveApp, sleeperId } from './move-app'

/** Namespaces at a time. Within one, apps go in turn, since they often share a reconciler's hold. */
const AT_ONCE = 8
const RETRY_MS = 30_000
const CONTEST_MS = 2000
/** In a night, for new apps of kinds that are not watched, and for a right that was lost. */
const RELIST_MS = 15 * 60_000
const KEEP_IDLE_MS = 3_600_000
const NEW_APP_KINDS = [DEPLOYMENT, STATEFUL_SET, CRON_JOB]

/** The schedules of one namespace, which are settled together because they may overlap. */
interface Group {
  cluster: string
  namespace: string
  schedules: Set<string>
  sleepers: Set<string>
  loop: Loop
  turn: Promise<unknown>
  /** The sleeper that this process is at work on. */
  moving?: string
  sources?: Source<Row>[]
}

/** Someone who has just asked for a schedule's apps to be woken, and in whose name that is done. */
interface Asker {
  schedule: string
  caller: Caller
}

/** Keeps each namespace's apps where its schedules want them now. Every replica runs it. */
export class Scheduler {
  private readonly groups = new Map<string, Group>()
  private readonly limit = pLimit(AT_ONCE)
  private readonly stops: (() => void)[]
  private closed = false

  /** `home` reaches a cluster with Trimtab's own account. */
  constructor(
    private readonly context: EngineContext,
    private readonly home: (cluster: string) => Caller | undefined,
  ) {
    const noteSchedule = (id: string, before?: ScheduleRecord, after?: ScheduleRecord): void => {
      const { cluster, namespace } = after ?? before ?? {}
      if (!cluster || !namespace) return
      const group = this.group(cluster, namespace)
      group.schedules[after ? 'add' : 'delete'](id)
      const orders = (one?: ScheduleRecord): unknown => [one?.delegation, one?.awakeUntil, one?.deleting]
      if (!dequal(orders(before), orders(after))) group.loop.wake()
    }
    const noteSleeper = (id: string, before?: Sleeper, after?: Sleeper): void => {
      const { cluster, app } = after ?? before ?? {}
      if (!cluster || !app) return
      const group = this.group(cluster, app.namespace)
      group.sleepers[after ? 'add' : 'delete'](id)
      // Another replica's work, which is this one's to finish if that one ends.
      if (after && id !== group.moving) group.loop.wake()
    }
    this.stops = [context.schedules.subscribe(noteSchedule), context.sleepers.subscribe(noteSleeper)]
    for (const [id, { value }] of context.schedules.known) noteSchedule(id, undefined, value)
    for (const [id, { value }] of context.sleepers.known) noteSleeper(id, undefined, value)
  }

  sleepersOf({ id, cluster, namespace }: ScheduleRecord): Sleeper[] {
    return this.sleepersIn(this.group(cluster, namespace)).filter(({ schedule }) => schedule === id)
  }

  /** Resolves once a schedule's namespace has been gone through, with this caller waking that schedule's apps. */
  async settle({ id, cluster, namespace }: ScheduleRecord, caller: Caller): Promise<void> {
    const group = this.group(cluster, namespace)
    await this.inTurn(group, () => this.pass(group, { schedule: id, caller }))
  }

  /** Removes deleted schedules, and the records of apps that nothing holds down any more. */
  async prune(now: number): Promise<void> {
    const { schedules, sleepers } = this.context
    await Promise.all([schedules.loaded(), sleepers.loaded()])
    const isIdle = ({ layers, holds, pending, settled, at }: Sleeper): boolean =>
      layers.length + holds.length === 0 && !pending && !settled && at < now - KEEP_IDLE_MS
    for (const group of this.groups.values()) {
      for (const schedule of this.schedulesIn(group)) {
        const isGone = (schedule.deletedAt ?? now) < now - KEEP_IDLE_MS && this.sleepersOf(schedule).every(isIdle)
        if (isGone) await schedules.store.remove(schedule.id)
      }
      if (group.schedules.size === 0)
        for (const { id } of this.sleepersIn(group).filter(isIdle)) await sleepers.store.remove(id)
    }
  }

  close(): void {
    this.closed = true
    for (const stop of this.stops) stop()
    for (const group of this.groups.values()) {
      group.loop.close()
      this.stopWatching(group)
    }
  }

  private group(cluster: string, namespace: string): Group {
    const key = `${cluster} ${namespace}`
    if (!this.groups.has(key)) {
      const loop = new Loop(() => this.inTurn(group, () => this.limit(() => this.pass(group))), this.context.clock)
      const group: Group = {
        cluster,
        namespace,
        loop,
        schedules: new Set(),
        sleepers: new Set(),
        turn: Promise.resolve(),
      }
      this.groups.set(key, group)
    }
    return this.groups.get(key)!
  }

  private inTurn(group: Group, work: () => Promise<number | undefined>): Promise<number | undefined> {
    return (group.turn = group.turn.then(work).catch((error: unknown) => {
      log.warn({ err: error, cluster: group.cluster, namespace: group.namespace }, 'Schedules were held up')
      return this.context.clock.now() + RETRY_MS
    }))
  }

  private schedulesIn({ schedules }: Group): ScheduleRecord[] {
    return [...schedules].flatMap((id) => this.context.schedules.known.get(id)?.value ?? [])
  }

  private sleepersIn({ sleepers }: Group): Sleeper[] {
    return [...sleepers].flatMap((id) => this.context.sleepers.known.get(id)?.value ?? [])
  }

  /** Its maker, if the schedule is still what they asked for. */
  private async makerOf(schedule: ScheduleRecord): Promise<Caller> {
    const home = this.home(schedule.cluster)
    if (!home) throw new Problem(503, 'unknown-cluster', `Trimtab cannot reach cluster "${schedule.cluster}".`)
    const { caller, order } = await redeem(this.context, schedule.delegation, schedule.id, home)
    if (dequal(order, JSON.parse(JSON.stringify(definitionSchema.parse(schedule))))) return caller
    throw new Problem(409, 'sealed', 'This schedule was changed outside Trimtab. Save it again.')
  }

  /** Resolves to when to look again. */
  private async pass(group: Group, asker?: Asker): Promise<number | undefined> {
    const { context } = this
    if (this.closed || context.readOnly) return undefined
    // Until both are loaded, an app would seem to have no schedule, or a schedule no app.
    await Promise.all([context.schedules.loaded(), context.sleepers.loaded()])
    const began = context.clock.now()
    const faults = new Map<string, string>()
    const dues = this.schedulesIn(group).map((schedule) => nextChangeOfState(schedule, began))
    const nights = this.schedulesIn(group).flatMap((schedule) => nightOf(schedule, began) ?? [])

    const apps = new Map<string, Pick<Errand, 'app' | 'uid'>>()
    for (const { app } of this.sleepersIn(group)) apps.set(nameOf(app), { app })
    for (const { schedule } of nights) {
      try {
        for (const found of await this.listApps(schedule)) apps.set(nameOf(found.app), found)
      } catch (error) {
        faults.set(schedule.id, errorMessage(error))
      }
    }
    if (nights.length > 0) dues.push(began + (faults.size > 0 ? RETRY_MS : RELIST_MS))
    await this.watchForNewApps(group, nights.length > 0)

    let isBusy = false
    for (const found of apps.values()) {
      if (this.closed) return undefined
      group.moving = sleeperId(group.cluster, found.app)
      const due = await moveApp(context, this.errand(group, found, faults, asker)).catch((error: unknown) => {
        if (!isProblem(error) || error.code !== 'taken-over') throw error
        isBusy = true
        return context.clock.now() + CONTEST_MS
      })
      group.moving = undefined
      if (due) dues.push(due)
    }
    if (!isBusy)
      for (const schedule of this.schedulesIn(group)) await this.report(schedule, faults.get(schedule.id), began)
    const due = dues.reduce((a, b) => Math.min(a, b), Infinity)
    if (asker && due < began + RELIST_MS) group.loop.wake()
    return due === Infinity ? undefined : due
  }

  private async listApps(schedule: ScheduleRecord): Promise<{ app: ObjectRef; uid?: string }[]> {
    const maker = await this.makerOf(schedule)
    const roots = await readFacts(this.context.known(), maker, (facts) => {
      const why = explainNoRight(facts, schedule)
      if (why) throw new Problem(403, 'forbidden', why)
      return listCovered(facts, schedule)
    }).catch((error: unknown) => {
      if (!isProblem(error) || error.status !== 403) throw error
      const lost = `${schedule.user} may no longer stop these apps. Someone who may can save the schedule, to take it over.`
      throw new Problem(403, 'forbidden', `${lost} ${error.message}`)
    })
    return roots.map((root) => ({ app: refOf(root), uid: root.metadata.uid }))
  }

  private errand(group: Group, found: Pick<Errand, 'app' | 'uid'>, faults: Map<string, string>, asker?: Asker): Errand {
    const { schedules } = this.context
    const ruling = (now: number): Night | undefined => {
      const covering = this.schedulesIn(group).filter((schedule) => covers(schedule, found.app))
      return rulingNight(
        covering.flatMap((schedule) => nightOf(schedule, now) ?? []),
        found.app,
      )
    }
    return {
      ...found,
      cluster: group.cluster,
      eager: Boolean(asker),
      async rule(sleeper, now) {
        // Another replica may have acted on a schedule of which no word has come yet.
        const ids = new Set([sleeper?.schedule, ruling(now)?.schedule.id].filter((id) => id !== undefined))
        await Promise.all([...ids].map((id) => schedules.get(id)))
        return ruling(now)
      },
      actor: async (id, action) => {
        const schedule = schedules.known.get(id)?.value
        if (action === 'wake' && (asker?.schedule === id || (asker && !schedule)))
          return { caller: asker.caller, schedule }
        if (action === 'sleep' && faults.has(id)) throw new Problem(403, 'forbidden', faults.get(id)!)
        if (!schedule) throw new Problem(409, 'no-schedule', 'Its schedule is gone. Start it yourself.')
        return { caller: await this.makerOf(schedule), schedule }
      },
    }
  }

  /** Records a schedule's state, which says what has been done and not what is due. */
  private async report(schedule: ScheduleRecord, listFault: string | undefined, now: number): Promise<void> {
    const { schedules } = this.context
    const sleepers = this.sleepersOf(schedule)
    if (sleepers.some(({ pending }) => pending)) return
    const stuck = sleepers.find(({ fault }) => fault)
    const message = listFault ?? (stuck && `${nameOf(stuck.app)}: ${stuck.fault!.message}`)
    const layers = sleepers.flatMap((sleeper) => sleeper.layers)
    const isNight = nightOf(schedule, now) !== undefined
    if (!isNight && !message && layers.length > 0) return
    const state = message ? 'blocked' : isNight ? 'asleep' : 'awake'
    const saving = state === 'asleep' ? addSavings(layers.map((layer) => layer.saving)) : schedule.saving
    const deletedAt = schedule.deleting && state === 'awake' ? (schedule.deletedAt ?? now) : undefined
    const reported = { ...schedule, state, message, saving, deletedAt } as const
    const opened = schedules.known.get(schedule.id)
    if (opened?.value === schedule && JSON.stringify(scheduleRecordSchema.parse(reported)) !== JSON.stringify(schedule))
      await schedules.save(reported, opened.version)
  }

  private async watchForNewApps(group: Group, wanted: boolean): Promise<void> {
    const home = this.home(group.cluster)
    if (!wanted || !home) return this.stopWatching(group)
    if (group.sources) return
    const wides = await Promise.all(NEW_APP_KINDS.map((kind) => can(home, { verb: 'list', kind }).catch(() => false)))
    if (this.closed) return
    const listener = { row: (before?: Row): void => void (before || group.loop.wake()), status() {} }
    group.sources = NEW_APP_KINDS.map(
      (kind, index) => new Source(home, { kind, namespaces: [group.namespace], wide: wides[index] }, listener),
    )
  }

  private stopWatching(group: Group): void {
    for (const source of group.sources ?? []) source.close()
    group.sources = undefined
  }
}
