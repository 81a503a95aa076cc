import { setTimeout as sleep } from 'node:timers/promises'
import { readApp } from '@/lib/core/features/apps/app'
import { comingTransitions, nightOf } from '@/lib/core/features/schedules/next-move'
import { addSavings, explainNoRight, listCovered, planLowering } from '@/lib/core/features/schedules/plan-night'
import {
  type AppOutcome,
  type Definition,
  definitionSchema,
  type Saving,
  type Schedule,
  type ScheduleInput,
  type ScheduleRecord,
  scheduleSchema,
  type Sleeper,
} from '@/lib/core/features/schedules/schedule'
import { DAY, HOUR, nightsBetween } from '@/lib/core/features/schedules/timetable'
import { DEPLOYMENT, NAMESPACE } from '@/lib/core/model/kinds'
import { nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import { notice } from '@/lib/core/model/plan'
import { isProblem, Problem } from '@/lib/core/model/problem'
import { compareText } from '@/lib/core/model/words'
import { type Caller, watcherFor } from '@/lib/engine/caller'
import { checkPermitted } from '@/lib/engine/changes/review'
import { checkUnguarded, checkWritable, type EngineContext } from '@/lib/engine/context'
import { checkDelegable, delegate } from '@/lib/engine/delegation'
import { can } from '@/lib/engine/readers/kube/access'
import { readFacts } from '@/lib/engine/readers/kube/read-facts'
import { newRecordId, requireValue } from '@/lib/engine/store/records'
import { reviewLowering } from './move-app'
import type { Scheduler } from './scheduler'

const MAX_SCHEDULES = 5000
/** A reply waits this long for its apps. The rest goes on behind it. */
const PATIENCE_MS = 20_000
const ONLY_WHILE_RUNNING = notice(
  'needs-trimtab-running',
  'Trimtab acts only while it runs. Apps that sleep when it ends stay asleep until it next starts.',
)

function outcomeOf({ app, layers, note, fault }: Sleeper): AppOutcome[] {
  if (fault) return [{ app, state: 'blocked', message: fault.message }]
  if (layers.length > 0) return [{ app, state: 'sleeps', message: layers.map(({ summary }) => summary).join(' ') }]
  return note ? [{ app, state: 'left', message: note }] : []
}

/** What people do with schedules. The scheduler does the rest. */
export class Schedules {
  /** The costly part of showing a record, for as long as the hour. */
  private readonly forecasts = new WeakMap<ScheduleRecord, { until: number } & Pick<Schedule, 'next' | 'savesWeekly'>>()

  constructor(
    private readonly context: EngineContext,
    private readonly scheduler: Scheduler,
  ) {}

  async list(caller: Caller, namespace?: string): Promise<{ schedules: Schedule[]; faults: string[] }> {
    const all = await this.context.schedules.list({ watched: true })
    await this.context.sleepers.loaded()
    const here = all.flatMap(({ value }) =>
      value?.cluster === caller.cluster && !value.deletedAt && (!namespace || value.namespace === namespace)
        ? value
        : [],
    )
    const visible = await Promise.all(here.map((record) => this.maySee(caller, record)))
    const schedules = here
      .filter((_, index) => visible[index])
      .sort((a, b) => compareText(a.namespace, b.namespace) || compareText(a.name, b.name))
    return {
      schedules: schedules.map((record) => this.show(caller, record)),
      faults: all.flatMap(({ fault }) => fault ?? []),
    }
  }

  async get(caller: Caller, id: string): Promise<Schedule> {
    return this.show(caller, (await this.open(caller, id)).record)
  }

  /** What it would do, with its transitions after `from`. Nothing is stored. */
  async preview(caller: Caller, input: ScheduleInput, from = this.context.clock.now()): Promise<Schedule> {
    const { record, apps } = await this.draft(caller, input, '', from)
    return { ...this.show(caller, { ...record, state: nightOf(record, from) ? 'asleep' : 'awake' }, from), apps }
  }

  /** Creates a schedule, or replaces one. Either way it runs in the caller's name from then on. */
  async save(caller: Caller, input: ScheduleInput, id?: string): Promise<Schedule> {
    const { context } = this
    checkWritable(context)
    checkUnguarded(context, caller, 'A schedule cannot be requested, but a change for a later time can.')
    const old = id === undefined ? undefined : await this.openToChange(caller, id)
    if (old && old.namespace !== input.namespace)
      throw new Problem(400, 'bad-input', 'namespace: A schedule stays in its namespace.', { field: 'namespace' })
    if (!old && context.schedules.known.size >= MAX_SCHEDULES)
      throw new Problem(409, 'too-many', `Trimtab keeps at most ${MAX_SCHEDULES.toLocaleString('en')} schedules.`)
    await checkDelegable(caller)
    const { record: draft, apps } = await this.draft(caller, input, id ?? newRecordId(), context.clock.now())
    const stuck = input.targets && apps.find(({ state }) => state === 'blocked')
    if (stuck) {
      const codes = JSON.stringify([...new Set(stuck.warnings?.map(({ code }) => code))])
      const [code, next] = stuck.warnings ? ['needs-consent', ` To go ahead, accept ${codes}.`] : ['cannot-sleep', '']
      throw new Problem(409, code, `${nameOf(stuck.app)}: ${stuck.message}${next}`, { field: 'targets' })
    }
    const record = { ...draft, delegation: await delegate(context, caller, draft.id, definitionSchema.parse(draft)) }
    context.reconciler.serve(watcherFor(caller))
    if (!old) await context.schedules.save(record)
    else
      await this.amend(caller, old.id, ({ state, createdAt, awakeUntil }) => ({
        ...record,
        state,
        createdAt,
        awakeUntil,
      }))
    return this.settled(caller, record)
  }

  /** Awake from now, for this long. Its apps are woken in the caller's name. */
  async wake(caller: Caller, id: string, ms: number): Promise<Schedule> {
    checkWritable(this.context)
    await this.openToChange(caller, id)
    const awakeUntil = new Date(this.context.clock.now() + ms).toISOString()
    return this.settled(caller, await this.amend(caller, id, (record) => ({ ...record, awakeUntil })))
  }

  /** It stays, blocked, for as long as one of its apps cannot be woken. */
  async remove(caller: Caller, id: string): Promise<Schedule> {
    checkWritable(this.context)
    await this.openToChange(caller, id)
    return this.settled(caller, await this.amend(caller, id, (record) => ({ ...record, deleting: true })))
  }

  private async settled(caller: Caller, record: ScheduleRecord): Promise<Schedule> {
    const patience = new AbortController()
    await Promise.race([this.scheduler.settle(record, caller), sleep(PATIENCE_MS, 0, patience).catch(() => {})])
    patience.abort()
    const latest = this.context.schedules.known.get(record.id)?.value
    return this.show(caller, latest ?? { ...record, state: 'awake', message: undefined })
  }

  private async maySee(caller: Caller, { user, namespace }: ScheduleRecord): Promise<boolean> {
    return user === caller.user || can(caller, { verb: 'get', kind: DEPLOYMENT, namespace })
  }

  private async open(caller: Caller, id: string): Promise<{ record: ScheduleRecord; version: string }> {
    const opened = await this.context.schedules.get(id)
    const record = opened && requireValue(opened)
    if (!opened || record?.cluster !== caller.cluster || record.deletedAt || !(await this.maySee(caller, record)))
      throw new Problem(404, 'not-found', `There is no schedule "${id}" on cluster "${caller.cluster}".`)
    await this.context.sleepers.loaded()
    return { record, version: opened.version }
  }

  private async checkRight(caller: Caller, definition: Definition): Promise<void> {
    const why = await readFacts(this.context.known(), caller, (facts) => explainNoRight(facts, definition))
    if (why) throw new Problem(403, 'forbidden', `Only someone who may stop and start these apps can do that. ${why}`)
  }

  private async openToChange(caller: Caller, id: string): Promise<ScheduleRecord> {
    const { record } = await this.open(caller, id)
    await this.checkRight(caller, record)
    this.context.reconciler.serve(watcherFor(caller))
    return record
  }

  /** The scheduler may save the record at any moment, so a lost race is simply run again. */
  private async amend(
    caller: Caller,
    id: string,
    edit: (record: ScheduleRecord) => ScheduleRecord,
  ): Promise<ScheduleRecord> {
    for (;;) {
      const { record, version } = await this.open(caller, id)
      const edited = edit(record)
      if (await this.context.schedules.save(edited, version)) return edited
    }
  }

  private async draft(
    caller: Caller,
    input: ScheduleInput,
    id: string,
    now: number,
  ): Promise<{ record: ScheduleRecord; apps: AppOutcome[] }> {
    const { namespace } = input
    const { definition, roots } = await readFacts(this.context.known(), caller, (facts) => {
      if (facts.get(NAMESPACE, '', namespace).gap === 'missing')
        throw new Problem(404, 'not-found', `There is no namespace ${namespace}.`, { field: 'namespace' })
      const targets = input.targets?.map((target) => refOf(readApp(facts, { ...target, namespace }).root))
      const named = definitionSchema.parse({ ...input, targets, replicas: input.replicas || undefined })
      return { definition: named, roots: listCovered(facts, named).map(refOf) }
    })
    await this.checkRight(caller, definition)
    const tried = await Promise.all(roots.map((app) => this.tryApp(caller, definition, app)))
    const record = {
      ...definition,
      format: 1,
      id,
      cluster: caller.cluster,
      user: caller.user,
      createdAt: new Date(now).toISOString(),
      state: 'awake',
      delegation: '',
      saving: addSavings(tried.flatMap(({ savings = [] }) => savings)),
    } as const
    return { record, apps: tried.map(({ savings, ...outcome }) => outcome) }
  }

  private async tryApp(
    caller: Caller,
    definition: Definition,
    app: ObjectRef,
  ): Promise<AppOutcome & { savings?: Saving[] }> {
    const { context } = this
    const refused = definition.targets ? 'blocked' : 'left'
    try {
      const plans = await readFacts(context.known(), caller, (facts) =>
        planLowering(facts, app, definition.replicas ?? 0),
      )
      const lowerings = await Promise.all(plans.map((plan) => reviewLowering(context, caller, definition, app, plan)))
      for (const { reviewed } of lowerings) checkPermitted(reviewed)
      const warnings = lowerings.flatMap(({ open }) => open)
      const message = warnings.map((warning) => warning.message).join(' ')
      if (warnings.some(({ code }) => code === 'data-loss')) return { app, state: refused, message }
      if (warnings.length > 0) return { app, state: refused, message, warnings }
      if (plans.length === 0) return { app, state: 'left', message: 'As it is now, there is nothing to lower.' }
      const savings = lowerings.map(({ layer }) => layer.saving)
      return { app, state: 'sleeps', message: plans.map(({ summary }) => summary).join(' '), savings }
    } catch (error) {
      if (!isProblem(error) || error.status >= 500) throw error
      return { app, state: refused, message: error.message }
    }
  }

  private show(caller: Caller, record: ScheduleRecord, now = this.context.clock.now()): Schedule {
    if ((this.forecasts.get(record)?.until ?? 0) <= now) {
      const coming = comingTransitions(record, now, 10)
      const hours = nightsBetween(record, now, now + 7 * DAY).reduce((sum, [from, to]) => sum + (to - from) / HOUR, 0)
      const { pods, cpu, memory } = record.saving
      const total = (each: number): number => Math.round(each * hours * 100) / 100
      this.forecasts.set(record, {
        until: Math.min(now + HOUR, coming[0]?.at ?? Infinity),
        next: coming.map(({ at, action }) => ({ at: new Date(at).toISOString(), action })),
        savesWeekly: { podHours: total(pods), cpuHours: total(cpu), memoryGibHours: total(memory / 2 ** 30) },
      })
    }
    return scheduleSchema.parse({
      ...record,
      ...this.forecasts.get(record),
      awakeUntil: Date.parse(record.awakeUntil ?? '') > now ? record.awakeUntil : undefined,
      apps: this.scheduler.sleepersOf(record).flatMap(outcomeOf),
      warnings: caller.watcher ? [] : [ONLY_WHILE_RUNNING],
    })
  }
}
