import type { V1ConfigMap } from '@kubernetes/client-node'
import type { Model } from '@/lib/core/model/objects'
import { errorMessage, Problem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { httpStatusOf, request } from '@/lib/engine/readers/kube/request'
import type { KubeCall } from '@/lib/engine/readers/kube/send'
import { createMirror } from './mirror'
import { checkNewId, type Collection, idTaken, isRecordId, type Store, type Stored } from './record'

type ConfigMap = Model<V1ConfigMap>

const LABEL = 'trimtab.dev/collection'
const KEY = 'record.json'

/** A ConfigMap per record. A record's version is its resourceVersion. */
export function configMapStore(portal: Caller, namespace: string, collection: Collection): Store {
  const keeper = { ...portal, keepsRecords: true }
  const path = `/api/v1/namespaces/${namespace}/configmaps`
  const prefix = `trimtab-${collection}-`
  const mirror = createMirror(keeper, { path, query: { labelSelector: `${LABEL}=${collection}` } }, toRecord)

  function toRecord({ metadata, data }: ConfigMap): Stored {
    return { id: metadata.name.slice(prefix.length), version: metadata.resourceVersion!, text: data?.[KEY] ?? '' }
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
      return mirror.note(made)
    },
    async get(id) {
      const found = isRecordId(id) ? await call({ path: `${path}/${prefix}${id}` }, 404) : undefined
      return found && mirror.note(found)
    },
    list: () => mirror.list().catch((error: unknown) => Promise.reject(failure(error))),
    async replace(id, version, text) {
      // The server would take an empty version as leave to overwrite.
      if (!isRecordId(id) || !/^[1-9]\d*$/.test(version)) return undefined
      const body = toBody(id, text, version)
      const replaced = await call({ method: 'PUT', path: `${path}/${prefix}${id}`, body }, 404, 409)
      return replaced && mirror.note(replaced)
    },
    async remove(id) {
      if (isRecordId(id)) await call({ method: 'DELETE', path: `${path}/${prefix}${id}` }, 404)
      mirror.forget(id)
    },
  }
}
