import { hostname } from 'node:os'
import { dequal } from 'dequal'
import { takesOver } from '@/lib/core/features/changes/judge'
import {
  INTERRUPTED,
  isActive,
  isWrittenNow,
  LEASE_MS,
  leaseEnd,
  type Next,
  stopped,
  withStep,
} from '@/lib/core/features/changes/next'
import type { Errand } from '@/lib/core/features/changes/next-delivery'
import type { ChangeRecord, Runner } from '@/lib/core/model/change'
import { isWrite } from '@/lib/core/model/fields'
import { isKind, type Resource, SECRET } from '@/lib/core/model/kinds'
import type { WriteStep } from '@/lib/core/model/plan'
import { errorMessage, isProblem, isUnreachable, Problem } from '@/lib/core/model/problem'
import { hasWritten } from '@/lib/core/model/progress'
import { watchedKinds } from '@/lib/core/registry'
import { type Caller, watcherFor } from '@/lib/engine/caller'
import { isReconcilerKind } from '@/lib/engine/readers/kube/read-sources'
import { WatchedReads } from '@/lib/engine/readers/live/watched-reads'
import { log } from '@/lib/engine/runtime/log'
import { Loop } from '@/lib/engine/runtime/loop'
import { isAlive } from '@/lib/engine/runtime/processes'
import { writerFor } from '@/lib/engine/writers/writer'
import { Journal } from './journal'
import { decide, LONGEST_PAUSE_MS, watch } from './observe'
import type { Order, ReconcilerParts, Task } from './task'

type Sending = Extract<Next, { do: 'write' | 'commit' }>

const HEARTBEAT_MS = LEASE_MS / 3
/** Every replica follows every change, and takes one over when its runner has not kept up for this long. */
const GRACE_MS = 5000
const RETRY_MS = 2000

/** The one work queue: it asks `next` about each active change whenever something that bears on it has moved. */
export class Reconciler {
  private readonly id = crypto.randomUUID().slice(0, 8)
  private readonly tasks = new Map<string, Task>()
  /** By cluster: who follows the changes whose maker this process does not know. */
  private readonly watchers = new Map<string, Caller>()
  private readonly unsubscribe: () => void
  private closed = false

  constructor(private readonly parts: ReconcilerParts) {
    this.unsubscribe = parts.changes.subscribe((id, before, after) => {
      if (after) this.takeUp(after)
      const moved = after ?? before
      for (const task of this.tasks.values()) {
        const { record, version } = task.journal
        const isNews = record.id === id && !task.writing && version !== parts.changes.known.get(id)?.version
        if (isNews || (moved && takesOver(moved, record, 'pending', 'started', 'done'))) task.loop.wake()
      }
    })
  }

  watcherOf(cluster: string): Caller | undefined {
    return this.watchers.get(cluster)
  }

  /** Takes up the active changes of this watcher's cluster, now and from now on. */
  serve(watcher: Caller): void {
    if (this.watchers.get(watcher.cluster)?.key === watcher.key) return
    this.watchers.set(watcher.cluster, watcher)
    for (const { value } of this.parts.changes.known.values()) if (value) this.takeUp(value)
  }

  /** Resolves at the first wait, or else once all is written; the rest goes on by itself. Rejects if nothing was. */
  async begin({ caller, record, version, steps, edits, recorded }: Order): Promise<ChangeRecord> {
    const old = this.tasks.get(record.id)
    if (old?.writing) throw new Problem(409, 'taken-over', 'Someone else has just taken this change up.')
    if (old) this.drop(old)
    const journal = new Journal(this.parts.changes, record, version)
    const beat = (): void => {
      journal.update({ runner: this.runner() })
      journal.save().catch(() => {})
    }
    const task = this.add(journal)
    task.maker = caller
    const disposable = !version && !record.requestedBy
    if (record.state === 'applying')
      task.writing = { steps, edits, disposable, heartbeat: setInterval(beat, HEARTBEAT_MS).unref() }
    const first = record.steps.length - steps.length
    journal.update({
      runner: this.runner(),
      ...(steps[0] &&
        isWrite(steps[0]) &&
        isWrittenNow(record.steps[first]!) &&
        withStep(record, first, { state: 'started' })),
    })
    try {
      await journal.save()
      await recorded?.().catch((error: unknown) => journal.discard().then(() => Promise.reject(error)))
    } catch (error) {
      this.restart(task)
      throw error
    }
    return new Promise((resolve, reject) => {
      task.reply = { resolve, reject }
      task.loop.wake()
    })
  }

  /** A stored record as it really stands: ahead of a store that is failing, or without the process that applied it. */
  present(record: ChangeRecord): ChangeRecord {
    const task = this.tasks.get(record.id)
    if (task?.journal.failure) return this.unsaved(task.journal)
    if (record.state !== 'applying') return record
    if (task && (task.writing || !task.journal.isSaved)) return task.journal.record
    // It may have moved on since it was read.
    const latest = this.parts.changes.known.get(record.id)?.value ?? record
    const lapsed = this.isGone(latest.runner) || this.parts.clock.now() >= leaseEnd(latest)
    return latest.state === 'applying' && lapsed ? { ...latest, ...INTERRUPTED } : latest
  }

  close(): void {
    this.closed = true
    this.unsubscribe()
    for (const task of this.tasks.values()) this.drop(task)
  }

  private runner(): Runner {
    return { host: hostname(), pid: process.pid, id: this.id, beat: this.parts.clock.now() }
  }

  /** This process counts too: it is asked only about changes that it is not writing. */
  private isGone(runner?: Runner): boolean {
    return !runner || runner.id === this.id || (runner.host === hostname() && !isAlive(runner.pid))
  }

  private unsaved({ record, failure }: Journal): ChangeRecord {
    const behind = `The history is behind, and Trimtab keeps trying to save it. ${errorMessage(failure)}`
    return { ...record, message: [record.message, behind].filter(Boolean).join(' ') }
  }

  private takeUp(record: ChangeRecord): void {
    const { changes, clock, connect } = this.parts
    if (
      (record.delegation || (record.delivery && isActive(record, clock.now()))) &&
      connect &&
      !this.watchers.has(record.cluster)
    ) {
      try {
        return this.serve(connect(record.cluster))
      } catch (error) {
        log.warn({ err: error, change: record.id }, 'A waiting change has no cluster')
      }
    }
    if (
      this.closed ||
      this.tasks.has(record.id) ||
      !this.watchers.has(record.cluster) ||
      !isActive(record, clock.now())
    )
      return
    this.add(new Journal(changes, record, changes.known.get(record.id)?.version)).loop.wake()
  }

  private add(journal: Journal): Task {
    const watcher = (kind: Resource): Caller | undefined => {
      const caller = this.actor(task)
      // A watch of Secrets would carry all their values here.
      if (isKind(kind, SECRET)) return undefined
      if (isReconcilerKind(kind) || isKind(kind, ...watchedKinds(this.parts.known().owners))) return watcherFor(caller)
      // A sync may be weeks away, and outlast the maker's sign-in.
      return journal.record.delivery ? caller : task.maker
    }
    const loop = new Loop(() => this.run(task), this.parts.clock)
    const task: Task = {
      journal,
      loop,
      tried: new Map(),
      reads: new WatchedReads(
        watcher,
        () => loop.wake(),
        () => task.maker,
      ),
    }
    this.tasks.set(journal.record.id, task)
    return task
  }

  private actor({ maker, journal }: Task): Caller {
    return maker ?? this.watchers.get(journal.record.cluster)!
  }

  private drop(task: Task): void {
    this.stopWriting(task)
    task.loop.close()
    task.reads.close()
    if (this.tasks.get(task.journal.record.id) === task) this.tasks.delete(task.journal.record.id)
  }

  /** Forgets what this process made of a change, and goes on from what is stored. */
  private restart(task: Task): void {
    this.drop(task)
    const { changes, clock } = this.parts
    clock.at(clock.now() + (task.journal.failure ? RETRY_MS : 0), () => {
      const stored = changes.known.get(task.journal.record.id)?.value
      if (stored) this.takeUp(stored)
    })
  }

  private stopWriting(task: Task): void {
    clearInterval(task.writing?.heartbeat)
    task.writing = undefined
  }

  private answer(task: Task, record = task.journal.record): void {
    task.reply?.resolve(record)
    task.reply = undefined
  }

  private async run(task: Task): Promise<number | undefined> {
    try {
      return await this.reconcile(task)
    } catch (error) {
      const { journal } = task
      if (isProblem(error) && error.code === 'taken-over') {
        const stored = await this.parts.changes.get(journal.record.id).catch(() => undefined)
        if (stored?.value) this.answer(task, stored.value)
        task.reply?.reject(error)
        return void this.restart(task)
      }
      log.warn({ err: error, change: journal.record.id }, 'change held up')
      // The cluster may have been changed, so the maker needs the change and not an error.
      this.answer(task, journal.failure ? this.unsaved(journal) : journal.record)
      return this.parts.clock.now() + RETRY_MS
    }
  }

  /** Resolves to when to look again. */
  private async reconcile(task: Task): Promise<number | undefined> {
    const { changes, clock } = this.parts
    const stored = changes.known.get(task.journal.record.id)
    if (!task.writing && task.journal.isSaved && stored?.version !== task.journal.version) {
      if (!stored?.value) return void this.drop(task)
      Object.assign(task, { journal: new Journal(changes, stored.value, stored.version), aheadSince: undefined })
    }
    const { journal, reads } = task
    await journal.save()
    reads.cache.clear()
    for (let listed = false; this.tasks.get(journal.record.id) === task;) {
      const action = await decide(this.parts, task, this.actor(task), this.isGone(journal.record.runner))
      const now = clock.now()
      if (action.do === 'write' || action.do === 'commit') await this.write(task, action)
      else if (action.do === 'errand') {
        if (!this.parts.errand) return undefined
        await this.runErrand(task, action.errand)
      } else if (action.do === 'start' || action.do === 'revert') {
        await journal.save()
        if (!this.parts.due) return undefined
        const fields = await this.parts.due(action.do, journal.record, journal.version!, watcherFor(this.actor(task)))
        if (fields) await this.record(task, fields)
      } else if (action.do === 'wait' || action.do === 'end') {
        await journal.save()
        this.answer(task)
        task.aheadSince = undefined
        return action.do === 'end' ? void this.drop(task) : watch(task, action.until, now)
      } else if (action.fields.state === 'reverted' && !listed) {
        // It may be the doing of another replica's change, of which no word has come yet.
        listed = Boolean(await changes.list())
      } else if (task.writing || action.fields.state === 'interrupted' || this.isGone(journal.record.runner)) {
        await this.record(task, action.fields)
      } else {
        // The runner may be allowed to read what this process is not.
        const patient = action.unknown && action.fields.state === journal.record.state
        const due = patient ? now + LONGEST_PAUSE_MS : (task.aheadSince ??= now) + GRACE_MS
        if (now < due) return watch(task, due, now)
        await this.record(task, action.fields)
      }
    }
  }

  /** A step's progress is saved with the next write or wait; a new state at once. */
  private async record(task: Task, fields: Partial<ChangeRecord>): Promise<void> {
    const { journal } = task
    journal.update({ runner: this.runner(), updatedAt: new Date(this.parts.clock.now()).toISOString(), ...fields })
    if (!fields.state) return
    if (fields.state !== 'applying') this.stopWriting(task)
    await journal.save()
    this.answer(task)
  }

  private async runErrand(task: Task, errand: Errand): Promise<void> {
    const { journal } = task
    await journal.save()
    this.answer(task)
    const before = journal.record
    const fields = await this.parts.errand!(errand, before, watcherFor(this.actor(task)))
    task.reads.cache.clear()
    const hasMoved =
      errand.type === 'release'
        ? !fields.holds
        : errand.type !== 'ask-forge' && errand.type !== 'withdraw' && !fields.message
    if (hasMoved) task.tried.delete(errand.type)
    else task.tried.set(errand.type, this.parts.clock.now())
    const asStored = (record: object): unknown => JSON.parse(JSON.stringify(record))
    if (!dequal(asStored({ ...before, ...fields }), asStored(before))) await this.record(task, fields)
  }

  private async send({ journal, writing, maker }: Task, { do: what, index }: Sending): Promise<Partial<ChangeRecord>> {
    if (what === 'commit') return this.parts.commit(maker!, journal.record, index, writing!.edits)
    const recorded = journal.record.steps[index]!
    const step = writing!.steps.at(index - journal.record.steps.length) as WriteStep
    const written = await writerFor(this.parts.writers, recorded).apply!(maker!, step, recorded, index === 0)
    // What a derived step hides must stay hidden.
    return withStep(journal.record, index, recorded.derived ? { state: 'done' } : written)
  }

  private async write(task: Task, action: Sending): Promise<void> {
    const { journal, writing } = task
    await journal.save()
    try {
      const fields = await this.send(task, action)
      task.reads.cache.clear()
      await this.record(task, fields)
    } catch (error) {
      log.warn({ err: error, change: journal.record.id }, 'change stopped')
      const conflicts = isProblem(error) && error.code === 'review-changed'
      // A Finish may have met the write of a runner that was taken for dead. The next Finish looks.
      const mayBeWritten = isUnreachable(error) || (conflicts && journal.record.finishedBy)
      if (!mayBeWritten && action.do === 'write')
        journal.update(withStep(journal.record, action.index, { state: 'pending' }))
      const ending = stopped(journal.record, errorMessage(error))
      // A commit may have been sent, and Finish finds it.
      const unsure = action.do === 'commit' && isUnreachable(error)
      if (unsure) return this.record(task, { ...ending, state: 'interrupted' })
      if (hasWritten(journal.record) || journal.record.pullRequest) return this.record(task, ending)
      const { reply } = task
      task.reply = undefined
      const lostRace = conflicts && writing!.disposable
      if (lostRace) this.stopWriting(task)
      await (lostRace ? journal.discard().finally(() => this.drop(task)) : this.record(task, ending)).finally(() =>
        reply?.reject(error),
      )
    }
  }
}
