// A namespace, and replicas of Trimtab on one store and one clock, which starts at noon UTC.
import { join } from 'node:path'
import { scheduleInputSchema } from '@/lib/core/features/schedules/schedule'
import { createEngine, type Engine } from '@/lib/engine/engine'
import { fileStore } from '@/lib/engine/store/file-store'
import { partsFromSettings } from '@/lib/server/engine'
import { callerFor, scratchFolder } from './caller'
import { testClock } from './clock'
import { connect, eventually } from './cluster'

export const HOUR = 3_600_000
const DAY = 24 * HOUR
const cluster = connect()

export async function nightScene({ onTestFinished }, namespace?: string) {
  const [ns, folder, clock] = [namespace ?? (await cluster.namespace()), scratchFolder(), testClock()]
  const admin = await callerFor(cluster.kubeconfig)
  /** To the next time that the clock shows this hour. */
  const goTo = (hour: number) => clock.advance((hour * HOUR - (clock.now() % DAY) + DAY) % DAY)
  goTo(12)
  const told: string[] = []
  const running: { engine: Engine; life: { over: boolean } }[] = []

  function boot() {
    const life = { over: false }
    // A process that has died stores nothing more, wherever it was.
    const openStore = (collection) =>
      new Proxy(fileStore(join(folder, collection)), {
        get: (store, key) =>
          life.over && ['create', 'replace'].includes(String(key)) ? () => new Promise(() => {}) : store[key],
      })
    const notify = ({ type }) => told.push(type)
    running.push({
      life,
      engine: createEngine({ ...partsFromSettings(), openStore, clock, connect: () => admin, notify }),
    })
  }
  function crash() {
    for (const { engine, life } of running.splice(0)) {
      life.over = true
      engine.close()
    }
  }
  onTestFinished(crash)
  boot()

  const engine = () => running[0]!.engine
  const nights = { namespace: ns, name: 'Nights', timeZone: 'UTC', sleep: '0 20 * * *', wake: '0 7 * * *' }
  return {
    ...{ ns, folder, clock, admin, told, goTo, boot, crash, engine },
    save: (fields = {}, caller = admin, id?: string) =>
      engine().schedules.save(caller, scheduleInputSchema.parse({ ...nights, ...fields }), id),
    reaches: ({ id }, state: string) =>
      eventually(async () => {
        const schedule = await engine().schedules.get(admin, id)
        if (schedule.state !== state)
          throw new Error(`Not ${state}: ${JSON.stringify({ ...schedule, next: undefined })}`)
        return schedule
      }, 60_000),
  }
}
