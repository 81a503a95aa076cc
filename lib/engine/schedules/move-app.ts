import { hash } from 'node:crypto'
import { prepare } from '@/lib/core/features/changes/prepare'
import { confirm, type Night, nextMove, withFault, withoutLastLayer } from '@/lib/core/features/schedules/next-move'
import { estimateSaving, planLowering, planRaising } from '@/lib/core/features/schedules/plan-night'
import type { Definition, Layer, ScheduleRecord, Sleeper } from '@/lib/core/features/schedules/schedule'
import { findSource } from '@/lib/core/features/sources/find-source'
import { ignoringHolds, planHold, planHoldRelease, withoutHolds } from '@/lib/core/features/sources/holds'
import type { Hold } from '@/lib/core/model/delivery'
import { isWrite } from '@/lib/core/model/fields'
import { nameOf, type ObjectRef } from '@/lib/core/model/objects'
import type { Plan, Step, Warning } from '@/lib/core/model/plan'
import { errorMessage, isProblem, Problem } from '@/lib/core/model/problem'
import { counted } from '@/lib/core/model/words'
import type { Intent } from '@/lib/core/registry'
import type { Caller } from '@/lib/engine/caller'
import { beginChange } from '@/lib/engine/changes/apply'
import { checkPermitted, type Reviewed, reviewPlan } from '@/lib/engine/changes/review'
import type { EngineContext } from '@/lib/engine/context'
import { readFacts } from '@/lib/engine/readers/kube/read-facts'
import { withSourceAccess } from '@/lib/engine/readers/kube/read-sources'
import { newRecordId, requireValue } from '@/lib/engine/store/records'

// Brings one app to where its schedules want it. Each write is a change like any other. What takes it back is stored
// first, by compare and swap, so no count is lost in a crash and only one replica acts.

export function sleeperId(cluster: string, { namespace, kind, name }: ObjectRef): string {
  return hash('sha256', JSON.stringify([cluster, namespace, kind, name])).slice(0, 24)
}

const NO_UNDO = { by: 'nothing', why: 'Its schedule takes it back. Wake that, or set the count yourself.' } as const
/** These put a count back only when someone next runs them, which is that person's doing. */
const IDLE_OWNERS = ['helm', 'terraform']
const HELD_OWNERS = ['argo-cd', 'flux']
const CONFIRM_MS = 2000
/** Each layer takes two or three moves. More than this means that a write does not stick. */
const MAX_MOVES = 60

function reviewSteps(context: EngineContext, caller: Caller, plan: Plan, steps: Step[]): Promise<Reviewed> {
  return reviewPlan(context, caller, (facts) => prepare(facts, { ...plan, steps, undo: NO_UNDO }), { via: 'live' })
}

export interface Lowering {
  reviewed: Reviewed
  layer: Layer
  holds: Hold[]
  /** What it needs a consent to that the schedule does not have. */
  open: Warning[]
}

export async function reviewLowering(
  context: EngineContext,
  caller: Caller,
  { name, replicas: level = 0, accept = [] }: Definition,
  app: ObjectRef,
  plan: Plan,
): Promise<Lowering> {
  const { hold, isSourced, own, saving } = await readFacts(
    context.known(),
    caller,
    (facts) => {
      const steps = plan.steps.filter(isWrite)
      return {
        hold: planHold(facts, steps, `sleep-${sleeperId(caller.cluster, app).slice(0, 8)}`),
        isSourced: steps.some(({ object }) => findSource(ignoringHolds(facts), withoutHolds(object))),
        own: prepare(facts, plan),
        saving: estimateSaving(facts, plan),
      }
    },
    withSourceAccess(caller),
  )
  const summary = `${name}: ${plan.summary}`
  const reviewed = await reviewSteps(context, caller, { ...plan, summary }, [...hold.steps, ...plan.steps])
  const moot = [...IDLE_OWNERS, ...(isSourced ? HELD_OWNERS : [])]
  const warnings = reviewed.review.warnings.filter(({ code }) => !moot.includes(code))
  // Nothing could wake an app whose data has gone, so no consent covers that.
  const open = warnings.filter(
    ({ code, needsConsent }) => needsConsent && (code === 'data-loss' || !accept.includes(code)),
  )
  const { recordSteps: steps, expect, undo } = own
  return {
    reviewed: { ...reviewed, review: { ...reviewed.review, warnings } },
    layer: { level, summary: plan.summary, subject: app, steps, expect, undo, saving },
    holds: hold.holds,
    open,
  }
}

export interface Errand {
  cluster: string
  app: ObjectRef
  /** Undefined if it was not listed, as an app that only has to be woken need not be. */
  uid?: string
  /** What should hold at a time, by the schedules as they are stored at this moment. */
  rule(sleeper: Sleeper | undefined, now: number): Promise<Night | undefined>
  /** In whose name to act for a schedule, and that schedule if it is still there. */
  actor(schedule: string, action: 'sleep' | 'wake'): Promise<{ caller: Caller; schedule?: ScheduleRecord }>
  /** Someone has just asked, so a fault is tried again at once. */
  eager?: boolean
}

class AppMover {
  private sleeper!: Sleeper
  private version?: string

  constructor(
    private readonly context: EngineContext,
    private readonly errand: Errand,
  ) {}

  /** Resolves to when it must be looked at again, if before its schedules' next transition. */
  async run(): Promise<number | undefined> {
    const { context, errand } = this
    const { cluster, app, uid } = errand
    const id = sleeperId(cluster, app)
    const opened = await context.sleepers.get(id)
    const found = opened && requireValue(opened)
    this.version = opened?.version
    // A replica whose clock is behind must not take back what another has just done.
    const now = (): number => Math.max(context.clock.now(), this.sleeper?.at ?? found?.at ?? 0)
    const night = await errand.rule(found, now())
    if (!found && !night) return undefined
    this.sleeper = found ?? {
      format: 1,
      id,
      cluster,
      app,
      uid,
      schedule: night!.schedule.id,
      at: 0,
      layers: [],
      holds: [],
    }
    if (uid && uid !== this.sleeper.uid && !this.sleeper.pending)
      await this.save({ uid, layers: [], settled: undefined, note: undefined, fault: undefined })

    for (let moves = 0; moves < MAX_MOVES; moves++) {
      const move = nextMove(this.sleeper, night, errand.eager && moves === 0 ? Infinity : now())
      if (move.do === 'rest') return move.until
      if (move.do === 'update') await this.save(move.fields)
      else if (move.do !== 'confirm') await this.attempt(move.do === 'lower' ? move.night : undefined)
      else {
        const stored = (await context.changes.get(this.sleeper.pending!.change))?.value
        const change = stored && context.reconciler.present(stored)
        if (change?.state === 'applying') return now() + CONFIRM_MS
        await this.save(confirm(this.sleeper, change, now()))
      }
    }
    await this.save(withFault(this.sleeper, `Something keeps putting ${nameOf(app)} back.`, now()))
    return this.sleeper.fault?.retryAt
  }

  private async save(fields: Partial<Sleeper>): Promise<void> {
    const { sleepers, clock } = this.context
    const sleeper = { ...this.sleeper, ...fields, at: Math.max(clock.now(), this.sleeper.at) }
    const version = await sleepers.save(sleeper, this.version).catch((error: unknown) => {
      if (!isProblem(error) || error.code !== 'record-exists') throw error
    })
    if (!version) throw new Problem(409, 'taken-over', 'Another replica has just dealt with this app.')
    ;[this.sleeper, this.version] = [sleeper, version]
  }

  private async attempt(night: Night | undefined): Promise<void> {
    try {
      await (night ? this.lower(night) : this.raise())
    } catch (error) {
      if (isProblem(error) && error.code === 'taken-over') throw error
      // A change that lost a race for its first write has left no record, and wrote nothing.
      const lostRace = isProblem(error) && error.code === 'review-changed'
      const { pending, layers } = this.sleeper
      if (lostRace && pending)
        await this.save({ pending: undefined, settled: undefined, layers: night ? layers.slice(0, -1) : layers })
      else if (!pending) {
        const schedule = night?.schedule.id ?? this.sleeper.schedule
        await this.save({ schedule, ...withFault(this.sleeper, errorMessage(error), this.context.clock.now()) })
      }
    }
  }

  private async lower({ schedule, level, night }: Night): Promise<void> {
    const { context, errand, sleeper } = this
    const { app } = errand
    const { caller } = await errand.actor(schedule.id, 'sleep')
    const settled = { schedule: schedule.id, settled: { level, night }, fault: undefined, note: undefined }
    let lowering: Lowering
    let isLast: boolean
    try {
      const [plan, ...more] = await readFacts(context.known(), caller, (facts) => planLowering(facts, app, level))
      const already = level === 0 ? 'It was stopped already.' : `It had at most ${counted(level, 'pod')} already.`
      if (!plan) return await this.save({ ...settled, note: sleeper.layers.length > 0 ? undefined : already })
      isLast = more.length === 0
      lowering = await reviewLowering(context, caller, schedule, app, plan)
      checkPermitted(lowering.reviewed)
      const why = lowering.open.map(({ message }) => message).join(' ')
      if (why) throw new Problem(409, 'needs-consent', `It needs a consent that the schedule does not have. ${why}`)
    } catch (error) {
      // A namespace may hold apps that cannot sleep. One that was named must.
      const isAnswer = isProblem(error) && error.status < 500 && error.status !== 401 && error.code !== 'taken-over'
      if (!isAnswer || (schedule.targets && error.status !== 404)) throw error
      return this.save({ ...settled, note: error.message })
    }
    const { reviewed, layer } = lowering
    const holds = new Map([...sleeper.holds, ...lowering.holds].map((hold) => [JSON.stringify(hold.object), hold]))
    const intent: Intent = level === 0 ? { type: 'stop', target: app } : { type: 'scale', target: app, replicas: level }
    await this.begin(caller, schedule.id, intent, reviewed, 'sleep', {
      ...settled,
      ...(!isLast && { settled: undefined }),
      layers: [...sleeper.layers, layer],
      holds: [...holds.values()],
    })
  }

  private async raise(): Promise<void> {
    const { context, errand, sleeper } = this
    const { app } = errand
    const { caller, schedule } = await errand.actor(sleeper.schedule, 'wake')
    const top = sleeper.layers.at(-1)
    const [plan, release] = await Promise.all([
      readFacts(context.known(), caller, (facts) => top && planRaising(facts, app, top)),
      readFacts(
        context.known(),
        caller,
        (facts) => (sleeper.layers.length > 1 ? [] : planHoldRelease(facts, sleeper.holds)),
        withSourceAccess(caller),
      ),
    ])
    if (!plan && release.length === 0) return this.save(withoutLastLayer(sleeper))
    const { apiVersion, kind, ...metadata } = app
    const nothing = { subject: { apiVersion, kind, metadata }, steps: [], warnings: [], expect: [], undo: NO_UNDO }
    const what = plan ? `Wake ${nameOf(app)}.` : `Hand ${nameOf(app)} back to its reconciler.`
    const summary = `${schedule?.name ?? 'A deleted schedule'}: ${what}`
    const whole = { ...(plan ?? nothing), summary }
    const reviewed = await reviewSteps(context, caller, whole, [...whole.steps, ...release])
    checkPermitted(reviewed)
    // Putting back what was found needs no consent.
    const warnings = reviewed.review.warnings.filter(({ needsConsent }) => !needsConsent)
    const shown = { ...reviewed, review: { ...reviewed.review, warnings } }
    await this.begin(caller, sleeper.schedule, { type: 'start', target: app }, shown, 'wake', {})
  }

  private async begin(
    caller: Caller,
    schedule: string,
    intent: Intent,
    reviewed: Reviewed,
    action: 'sleep' | 'wake',
    fields: Partial<Sleeper>,
  ): Promise<void> {
    const id = newRecordId()
    // Once the change is on record, so that a pending change can always be looked up.
    const recorded = (): Promise<void> => this.save({ ...fields, pending: { change: id, action } })
    await beginChange(this.context, caller, intent, reviewed, { id, schedule, recorded })
  }
}

export function moveApp(context: EngineContext, errand: Errand): Promise<number | undefined> {
  return new AppMover(context, errand).run()
}
