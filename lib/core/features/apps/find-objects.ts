import type { ObjectRef } from '@/lib/core/model/objects'
import { compareText, matchesText } from '@/lib/core/model/words'
import type { AppIndex, Links } from './app-links'
import type { AppRow } from './app-rows'

/** Something that has no page of its own, and the app on whose page it shows. */
export interface Found {
  kind: 'Service' | 'Host' | 'ConfigMap'
  namespace: string
  name: string
  app?: ObjectRef
}

type Named = Pick<Found, 'namespace' | 'name'>

const EACH = 5

/** The few Services, hosts and ConfigMaps that best match what was typed. A pasted URL finds its host. */
export function findObjects(
  typed: string,
  index: AppIndex,
  { services, entries }: Links,
  configMaps: Named[],
): Found[] {
  const text = typed
    .trim()
    .toLowerCase()
    .replace(/^https?:\/\/([^/:?#]*).*/, '$1')
  const hasText = matchesText(text)
  const rank = ({ name }: Named): number => (name === text ? 0 : name.startsWith(text) ? 1 : 2)

  function best<Item extends Named>(
    kind: Found['kind'],
    all: Item[],
    locate: (item: Item) => AppRow | undefined,
  ): Found[] {
    const matching = all.filter(({ name, namespace }) => hasText(name, namespace))
    return [...new Map(matching.map((item) => [`${item.namespace}/${item.name}`, item])).values()]
      .sort((a, b) => rank(a) - rank(b) || compareText(a.name, b.name))
      .slice(0, EACH)
      .map((item) => {
        const { namespace, name } = item
        const app = locate(item)
        return {
          kind,
          namespace,
          name,
          app: app && { apiVersion: app.apiVersion, kind: app.kind, namespace, name: app.name },
        }
      })
  }

  const hosts = entries.flatMap(({ namespace, routes }) =>
    routes.flatMap(({ host, service }) => (host ? { namespace, name: host, service } : [])),
  )
  return [
    // Reversed, so that of the paths of one host the first is kept.
    ...best('Host', hosts.toReversed(), ({ namespace, service: name }) => {
      const service = services.find((one) => one.namespace === namespace && one.name === name)
      return service && index.behind(service)[0]
    }),
    ...best('Service', services, (service) => index.behind(service)[0]),
    ...best('ConfigMap', configMaps, ({ namespace, name }) => {
      const user = index.workloads.find((one) => one.namespace === namespace && one.configMaps?.includes(name))
      return user && index.owning(namespace, `${user.kind}/${user.name}`)
    }),
  ]
}
