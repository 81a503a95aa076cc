import { CONFIG_MAP } from '@/lib/core/model/kinds'
import type { ConfigMap, KubeObject } from '@/lib/core/model/objects'
import { errorMessage, Problem } from '@/lib/core/model/problem'
import { type Row, toRow } from '@/lib/core/model/row'
import type { Caller } from '@/lib/engine/caller'
import { listAll } from '@/lib/engine/readers/kube/list-and-watch'
import { httpStatusOf, request } from '@/lib/engine/readers/kube/request'
import type { KubeCall } from '@/lib/engine/readers/kube/send'
import { SharedWatch } from '@/lib/engine/readers/live/shared-watch'
import { checkNewId, type Collection, idTaken, isRecordId, KnownRecords, type Store, type Stored } from './record'

const LABEL = 'trimtab.dev/collection'
const KEY = 'record.json'
/** So few records are simply listed each time, which shows another replica's writes without any delay. */
const FEW = 100

/** A ConfigMap per record. A record's version is its resourceVersion. */
export function configMapStore(portal: Caller, namespace: string, collection: Collection): Store {
  const keeper = { ...portal, keepsRecords: true }
  const path = `/api/v1/namespaces/${namespace}/configmaps`
  const prefix = `trimtab-${collection}-`
  const labelSelector = `${LABEL}=${collection}`
  const known = new KnownRecords()
  let watch: SharedWatch<Row & Stored> | undefined

  function toRecord({ metadata, data }: ConfigMap): Stored {
    return { id: metadata.name.slice(prefix.length), version: metadata.resourceVersion!, text: data?.[KEY] ?? '' }
  }

  /** Replies and watch events overtake one another, so only a later version is taken in. */
  function note(stored: Stored): Stored {
    return Number(known.get(stored.id)?.version) > Number(stored.version) ? stored : known.note(stored)
  }

  function startWatch(): SharedWatch<Row & Stored> {
    const project = (object: KubeObject): Row & Stored => ({ ...toRow(object), ...toRecord(object) })
    const started = new SharedWatch(keeper, CONFIG_MAP, namespace, project, labelSelector)
    started.listeners.add({
      row(before, after) {
        // A restored cluster goes back to earlier versions.
        if (before && (!after || Number(after.version) < Number(before.version))) known.forget(before.id)
        if (after) note({ id: after.id, version: after.version, text: after.text })
      },
      status() {},
    })
    return started
  }

  async function listAfresh(): Promise<void> {
    const before = new Map(known)
    const listed = (await listAll<ConfigMap>(keeper, { path, query: { labelSelector } })).map(toRecord)
    const versions = new Map(listed.map(({ id, version }) => [id, version]))
    // The list is the truth, but for what became known meanwhile.
    for (const [id, old] of before)
      if (known.get(id) === old && !(Number(versions.get(id)) >= Number(old.version))) known.forget(id)
    listed.forEach(note)
  }

  function toBody(id: string, text: string, resourceVersion?: string): ConfigMap {
    const metadata = { name: prefix + id, resourceVersion, labels: { [LABEL]: collection } }
    return { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { [KEY]: text } }
  }

  function failure(cause: unknown): Problem {
    const message = `Cannot use Trimtab's records in the namespace ${namespace}: ${errorMessage(cause)}`
    return new Problem(503, 'store-unavailable', message, { cause })
  }

  /** Undefined when the server answers with one of `expected`. */
  async function call(what: KubeCall, ...expected: number[]): Promise<ConfigMap | undefined> {
    try {
      return (await request<ConfigMap>(keeper, what)).body
    } catch (error) {
      if (expected.includes(httpStatusOf(error) ?? 0)) return undefined
      throw failure(error)
    }
  }

  return {
    async create(id, text) {
      checkNewId(id)
      const made = await call({ method: 'POST', path, body: toBody(id, text) }, 409)
      if (!made) throw idTaken(id)
      return note(toRecord(made))
    },
    async get(id) {
      const found = isRecordId(id) ? await call({ path: `${path}/${prefix}${id}` }, 404) : undefined
      return found && note(toRecord(found))
    },
    async list({ watched } = {}) {
      const current = watch?.status.live && !watch.loading && (watched || known.size > FEW)
      if (!current) await listAfresh().catch((error: unknown) => Promise.reject(failure(error)))
      return [...known.values()]
    },
    watch(listener) {
      watch ??= startWatch()
      const stop = known.listen(listener)
      return () => {
        stop()
        if (known.listeners.size > 0) return
        watch?.close()
        watch = undefined
      }
    },
    async replace(id, version, text) {
      // The server would take an empty version as leave to overwrite.
      if (!isRecordId(id) || !/^[1-9]\d*$/.test(version)) return undefined
      const body = toBody(id, text, version)
      const replaced = await call({ method: 'PUT', path: `${path}/${prefix}${id}`, body }, 404, 409)
      return replaced && note(toRecord(replaced))
    },
    async remove(id) {
      if (isRecordId(id)) await call({ method: 'DELETE', path: `${path}/${prefix}${id}` }, 404)
      known.forget(id)
    },
  }
}
