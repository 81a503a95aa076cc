import { hash } from 'node:crypto'
import { dequal } from 'dequal'
import { addItems } from '@/lib/core/features/sets/items'
import { MAX_ITEMS, MAX_SET_BYTES, MAX_SETS, type SetItem, type SetRecord } from '@/lib/core/features/sets/saved-set'
import { isProblem, Problem } from '@/lib/core/model/problem'
import { HIDDEN } from '@/lib/core/model/redact'
import { compareText } from '@/lib/core/model/words'
import { type Intent, redactIntent } from '@/lib/core/registry'
import type { Caller } from './caller'
import { checkWritable, type EngineContext } from './context'
import { newRecordId, requireValue } from './store/records'

// A saved set is one person's list of intents. It grants nothing: each use of it is reviewed like any other change.

type Context = Pick<EngineContext, 'sets' | 'clock' | 'readOnly'>

const TRIES = 5

function digest(...parts: string[]): string {
  return hash('sha256', JSON.stringify(parts)).slice(0, 20)
}

/** Every id of one person's sets starts with it, so even a record that cannot be opened is known to be theirs. */
function prefixFor({ cluster, user }: Caller): string {
  return `${digest(cluster, user)}-`
}

function toItem(given: Intent): SetItem {
  // Consent is to one review, and is asked for again each time.
  const intent = { ...given, accept: undefined, reviewHash: undefined }
  const redacted = redactIntent(intent)
  const withheld = !dequal(redacted, intent) || JSON.stringify(intent).includes(JSON.stringify(HIDDEN))
  return { id: newRecordId(), intent: redacted, withheld: withheld || undefined }
}

export class SavedSets {
  constructor(private readonly context: Context) {}

  async list(caller: Caller): Promise<{ sets: SetRecord[]; faults: string[] }> {
    const prefix = prefixFor(caller)
    const own = (await this.context.sets.list()).filter(({ id }) => id.startsWith(prefix))
    const sets = own.flatMap(({ value }) => value ?? []).sort((a, b) => compareText(b.updatedAt, a.updatedAt))
    return { sets, faults: own.flatMap(({ fault }) => fault ?? []) }
  }

  /** Makes the set if the caller has none of that name. `added` has the id of each intent's item. */
  async add(caller: Caller, name: string, intents: Intent[]): Promise<SetRecord & { added: string[] }> {
    const { cluster, user } = caller
    const id = prefixFor(caller) + digest(name.toLowerCase())
    const added = intents.map(toItem)
    const { sets } = await this.list(caller)
    if (sets.length >= MAX_SETS && !sets.some((set) => set.id === id))
      throw new Problem(409, 'too-many', `You have ${MAX_SETS} sets, which is the most. Delete one first.`)
    const saved = await this.edit(id, (set = { format: 1, id, name, cluster, user, updatedAt: '', items: [] }) => {
      const items = addItems(set.items, added)
      if (items.length <= MAX_ITEMS && Buffer.byteLength(JSON.stringify(items)) <= MAX_SET_BYTES)
        return { ...set, items }
      throw new Problem(409, 'too-many', `A set holds at most ${MAX_ITEMS} intents, and ${MAX_SET_BYTES / 1024} KiB.`)
    })
    return { ...saved, added: added.map((item) => item.id) }
  }

  /** Takes one item out, or without one deletes the set. */
  async remove(caller: Caller, id: string, item?: string): Promise<void> {
    checkWritable(this.context)
    const missing = new Problem(404, 'not-found', `You have no set "${id}" on cluster "${caller.cluster}".`)
    if (!id.startsWith(prefixFor(caller)) || !(await this.context.sets.get(id))) throw missing
    if (item === undefined) return this.context.sets.store.remove(id)
    await this.edit(id, (set) => {
      if (!set) throw missing
      return { ...set, items: set.items.filter((other) => other.id !== item) }
    })
  }

  /** Two tabs may add at once, and neither's item may be lost. */
  private async edit(id: string, change: (set?: SetRecord) => SetRecord): Promise<SetRecord> {
    const { sets, clock } = this.context
    checkWritable(this.context)
    for (let tries = 0; tries < TRIES; tries++) {
      const opened = await sets.get(id)
      const next = { ...change(opened && requireValue(opened)), updatedAt: new Date(clock.now()).toISOString() }
      const version = await sets.save(next, opened?.version).catch((error: unknown) => {
        if (!isProblem(error) || error.code !== 'record-exists') throw error
      })
      if (version) return next
    }
    throw new Problem(409, 'conflict', 'The set is being changed elsewhere. Try again.')
  }
}
