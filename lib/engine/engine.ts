import { changeNews, type News, requestNews, scheduleNews } from '@/lib/core/features/notifications/news'
import { type ChangeRequest, requestRecordSchema } from '@/lib/core/features/requests/request'
import { scheduleRecordSchema, sleeperSchema } from '@/lib/core/features/schedules/schedule'
import type { TerminalRequest } from '@/lib/core/features/terminal/terminal'
import type { Timeline } from '@/lib/core/features/timeline/entry'
import { setRecordSchema } from '@/lib/core/features/sets/saved-set'
import type { Topic } from '@/lib/core/live/topics'
import { placeOf } from '@/lib/core/live/wire'
import {
  type Change,
  CHANGE_MIGRATIONS,
  type ChangeRecord,
  changeRecordSchema,
  publicChange,
} from '@/lib/core/model/change'
import type { Facts } from '@/lib/core/model/facts'
import type { Consent } from '@/lib/core/model/review'
import { type Intent, OWNERS, TEMPLATES } from '@/lib/core/registry'
import { applyIntent, finishChange, reviewFinish } from '@/lib/engine/changes/apply'
import { deliverCommit, runErrand } from '@/lib/engine/changes/deliver'
import { type ChangeList, listChanges, openChange, removeOldChanges } from '@/lib/engine/changes/history'
import { awaitChange, cancelChange, rescheduleChange, revertDue, startDue } from '@/lib/engine/changes/later'
import { type Reviewed, reviewIntent } from '@/lib/engine/changes/review'
import { type Knowledge, readFacts } from '@/lib/engine/readers/kube/read-facts'
import type { Grant } from '@/lib/engine/readers/live/feed'
import { Reconciler } from '@/lib/engine/reconciler/reconciler'
import { approveRequest, closeRequest, reviewRequest } from '@/lib/engine/requests/decide'
import { listRequests, removeOldRequests } from '@/lib/engine/requests/list'
import { makeRequest } from '@/lib/engine/requests/make-request'
import { log } from '@/lib/engine/runtime/log'
import { type Clock, Loop, systemClock } from '@/lib/engine/runtime/loop'
import { Scheduler } from '@/lib/engine/schedules/scheduler'
import { Schedules } from '@/lib/engine/schedules/schedules'
import type { Collection, Store } from '@/lib/engine/store/record'
import { Records } from '@/lib/engine/store/records'
import { openTerminal, type Terminal } from '@/lib/engine/terminal/terminal'
import { type TimelineQuery, Timelines } from '@/lib/engine/timeline/timeline'
import { kubeWriter } from '@/lib/engine/writers/kube/kube-writer'
import { gitWriter } from '@/lib/engine/writers/git/git-writer'
import { helmWriter } from '@/lib/engine/writers/helm/helm-writer'
import type { Sources, Writer } from '@/lib/engine/writers/writer'
import { Advisor, type PrometheusSettings } from './advisor'
import type { Caller } from './caller'
import { type EngineContext, explainApproval, type Sealer } from './context'
import { notePerson, personSchema } from './people'
import { SavedSets } from './saved-sets'
import { grantTopic } from './topics'

/** All that the engine takes from outside. */
export interface EngineParts {
  openStore(collection: Collection): Store
  /** In place of those that `openStore` would give. */
  stores?: Partial<Record<Collection, Store>>
  sealer: Sealer
  /** Asked for at each read, so that owners and templates can change while the engine runs. */
  known?(): Knowledge
  /** Default: no repository is configured. */
  sources?: Sources
  /** Default: one is looked for in each cluster. */
  prometheus?(): PrometheusSettings
  /** Beside those for Kubernetes, Git and Helm. */
  writers?: Record<string, Writer>
  /** Who follows each cluster's changes from the start. Any other cluster's are taken up when someone first uses it. */
  watchers?: Caller[]
  /** Reaches a cluster that has no watcher yet, when a change waits there. */
  connect?(cluster: string): Caller
  /** Must not throw or wait. */
  notify?(news: News): void
  /** Keeps watching each cluster in use. Without it, the timeline has only Trimtab's own changes. */
  recordsTimeline?: boolean
  /** Whether every change to a cluster must be requested, and approved by someone else. */
  needsApproval?(cluster: string): boolean
  clock?: Clock
  readOnly?: boolean
}

/** What a review is of: a new intent, the rest of an interrupted change, or a request. */
export type Subject = { intent: Intent } | { finish: string } | { approve: string }

export interface Engine {
  /** Runs a pure function on the cluster as the caller sees it. */
  read<T>(caller: Caller, work: (facts: Facts) => T): Promise<T>
  grant(caller: Caller, topic: Topic): Promise<Grant>
  review(caller: Caller, subject: Subject): Promise<Reviewed>
  /** An intent may carry its consent itself. */
  apply(caller: Caller, subject: Subject, consent?: Consent): Promise<Change>
  getChange(caller: Caller, id: string): Promise<ChangeRecord>
  /** Resolves once the change has ended, or else after `ms`. */
  awaitChange(caller: Caller, id: string, ms: number, signal?: AbortSignal): Promise<Change>
  cancelChange(caller: Caller, id: string): Promise<Change>
  rescheduleChange(caller: Caller, id: string, times: Pick<Change, 'at' | 'revertAt'>): Promise<Change>
  listChanges(caller: Caller, wanted?: (change: ChangeRecord) => boolean): Promise<ChangeList>
  makeRequest(caller: Caller, intent: Intent, reason: string): Promise<ChangeRequest>
  listRequests(caller: Caller, filter: { namespace?: string }): ReturnType<typeof listRequests>
  closeRequest(caller: Caller, id: string, state: 'rejected' | 'withdrawn', note?: string): Promise<ChangeRequest>
  openTerminal(caller: Caller, request: TerminalRequest): Promise<Terminal>
  readTimeline(caller: Caller, query: TimelineQuery): Promise<Timeline>
  advisor: Advisor
  schedules: Schedules
  sets: SavedSets
  /** Tells delegations which groups someone is in today. It never fails, and need not be waited for. */
  notePerson(caller: Caller): Promise<void>
  /** Removes what is past its retention. The engine does so by itself. */
  prune(now: number): Promise<void>
  close(): void
}

const PRUNE_MS = 10 * 60_000
const BUILT_IN: Knowledge = { owners: OWNERS, templates: () => ({ templates: TEMPLATES, faults: [] }) }

/** The only way in, for the server and for tests. It starts at once on whatever its stores hold. */
export function createEngine(parts: EngineParts): Engine {
  const { sealer, known = () => BUILT_IN, clock = systemClock, readOnly = false, needsApproval = () => false } = parts
  const store = (collection: Collection): Store => parts.stores?.[collection] ?? parts.openStore(collection)
  const tell = (news?: News): void => news && parts.notify?.(news)
  const changes = new Records(
    store('changes'),
    { schema: changeRecordSchema, migrations: CHANGE_MIGRATIONS },
    (...saved) => tell(changeNews(...saved)),
  )
  const requests = new Records(store('requests'), { schema: requestRecordSchema }, (...saved) =>
    tell(requestNews(...saved)),
  )
  const records = {
    changes,
    requests,
    schedules: new Records(store('schedules'), { schema: scheduleRecordSchema }, (...saved) =>
      tell(scheduleNews(...saved)),
    ),
    sleepers: new Records(store('sleepers'), { schema: sleeperSchema }),
    sets: new Records(store('sets'), { schema: setRecordSchema }),
    people: new Records(store('people'), { schema: personSchema }),
  }
  const { sources = { config: () => ({ git: [], charts: [] }), origin: () => '' } } = parts
  const writers = { kube: kubeWriter, git: gitWriter(sources), helm: helmWriter(sources), ...parts.writers }
  const reconciler: Reconciler = new Reconciler({
    changes,
    known,
    writers,
    clock,
    connect: parts.connect,
    commit: (...given) => deliverCommit(context, ...given),
    errand: readOnly ? undefined : (...given) => runErrand(context, ...given),
    due: readOnly
      ? undefined
      : (what, record, version, home) =>
          what === 'start' ? startDue(context, record, version, home) : revertDue(context, record, home),
  })
  const context: EngineContext = {
    ...records,
    reconciler,
    writers,
    sources,
    known,
    sealer,
    clock,
    readOnly,
    needsApproval,
  }
  const scheduler = new Scheduler(context, (cluster) => reconciler.watcherOf(cluster) ?? parts.connect?.(cluster))
  const schedules = new Schedules(context, scheduler)
  const timelines = new Timelines(
    context,
    store('timeline'),
    parts.recordsTimeline ? (parts.watchers ?? []) : undefined,
  )

  async function prune(now: number): Promise<void> {
    await Promise.all([removeOldChanges(context, now), removeOldRequests(context, now), scheduler.prune(now)])
  }
  const pruning = new Loop(async () => {
    await prune(clock.now()).catch((error: unknown) => log.warn({ err: error }, 'Old records were not removed'))
    return clock.now() + PRUNE_MS
  }, clock)
  for (const watcher of parts.watchers ?? []) reconciler.serve(watcher)
  // Its first run also loads the history and the schedules, and so resumes what is active.
  pruning.wake()

  function apply(caller: Caller, subject: Subject, consent: Consent): Promise<ChangeRecord> {
    void timelines.serve(caller)
    if ('finish' in subject) return finishChange(context, caller, subject.finish, consent)
    if ('approve' in subject) return approveRequest(context, caller, subject.approve, consent)
    return applyIntent(context, caller, { ...subject.intent, ...consent })
  }

  return {
    read: (caller, work) => readFacts(known(), caller, work),
    grant(caller, topic) {
      if (topic.type === 'timeline') return timelines.grant(caller, topic)
      void timelines.serve(caller, placeOf(topic))
      return grantTopic(context, schedules, caller, topic)
    },
    async review(caller, subject) {
      if ('finish' in subject) return reviewFinish(context, caller, subject.finish)
      if ('approve' in subject) return reviewRequest(context, caller, subject.approve)
      const reviewed = await reviewIntent(context, caller, subject.intent)
      if (needsApproval(caller.cluster)) reviewed.review.denied ??= explainApproval(caller)
      return reviewed
    },
    apply: async (caller, subject, consent = {}) => publicChange(await apply(caller, subject, consent)),
    getChange: async (caller, id) => (await openChange(context, caller, id)).record,
    awaitChange: (...given) => awaitChange(context, ...given).then(publicChange),
    cancelChange: (...given) => cancelChange(context, ...given).then(publicChange),
    rescheduleChange: (...given) => rescheduleChange(context, ...given).then(publicChange),
    listChanges: (caller, wanted) => listChanges(context, caller, wanted),
    makeRequest: (caller, intent, reason) => makeRequest(context, caller, intent, reason),
    listRequests: (caller, filter) => listRequests(context, caller, filter),
    closeRequest: (caller, id, state, note) => closeRequest(context, caller, id, state, note),
    openTerminal: (caller, request) => openTerminal(context, caller, request),
    readTimeline: (caller, query) => timelines.read(caller, query),
    advisor: new Advisor(context, parts.prometheus),
    schedules,
    sets: new SavedSets(context),
    notePerson: (caller) =>
      notePerson(context, caller).catch((error: unknown) => log.debug({ err: error }, 'Groups were not noted')),
    prune,
    close() {
      void timelines.close()
      for (const part of [pruning, scheduler, reconciler, ...Object.values(records)]) part.close()
    },
  }
}
