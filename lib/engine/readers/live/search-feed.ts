import { findObjects } from '@/lib/core/features/apps/find-objects'
import type { TopicOf, TopicValues } from '@/lib/core/live/topics'
import { CONFIG_MAP } from '@/lib/core/model/kinds'
import type { KubeObject } from '@/lib/core/model/objects'
import { type Row, toRow } from '@/lib/core/model/row'
import type { Caller } from '@/lib/engine/caller'
import type { Knowledge } from '@/lib/engine/readers/kube/read-facts'
import { request } from '@/lib/engine/readers/kube/request'
import { expiringCache } from '@/lib/engine/runtime/expiring-cache'
import { grantAppList } from './app-feed'
import type { Grant } from './feed'
import { listableScope } from './scope'

const MOST_CONFIG_MAPS = 5000
const MOST_NAMESPACES = 40

const names = expiringCache<Row[]>('config-map-names', 10_000, 50)

/** The portal watches no ConfigMaps, so their metadata is listed as the caller. Those that cannot be are not found. */
function listConfigMaps(caller: Caller, places: (string | undefined)[]): Promise<Row[]> {
  return names(JSON.stringify([caller.key, places]), async () => {
    const lists = places.map(async (namespace) => {
      const { body } = await request<{ items?: KubeObject[] }>(caller, {
        path: `/api/v1${namespace ? `/namespaces/${namespace}` : ''}/configmaps`,
        query: { limit: MOST_CONFIG_MAPS },
        accept: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1',
      })
      return (body.items ?? []).map(toRow)
    })
    return (await Promise.allSettled(lists)).flatMap((list) => (list.status === 'fulfilled' ? list.value : []))
  })
}

export async function grantSearch(
  known: () => Knowledge,
  caller: Caller,
  { text = '' }: TopicOf<'search'>,
): Promise<Grant<TopicValues['search']>> {
  const [{ shared }, scope] = await Promise.all([grantAppList(known, caller), listableScope(caller, CONFIG_MAP)])
  const places = scope ? (scope.namespaces?.slice(0, MOST_NAMESPACES) ?? [undefined]) : []
  return {
    key: shared.key + JSON.stringify(places),
    open(wake) {
      const feed = shared.open(wake)
      let configMaps: Row[] | undefined
      void listConfigMaps(caller, places).then((rows) => {
        configMaps = rows
        wake()
      })
      return {
        ...feed,
        read() {
          const list = feed.read()!
          if (!configMaps || list.loading()) return undefined
          return { found: findObjects(text, list.index(), list.links(), configMaps) }
        },
      }
    },
  }
}
