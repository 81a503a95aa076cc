import { useSearchParams } from 'next/navigation'
import { usePortal } from './portal'
import { ALL } from '@/lib/core/live/wire'

type Changes = Record<string, string | undefined>

function withChanges(query: URLSearchParams, changes: Changes): string {
  for (const [name, value] of Object.entries(changes)) {
    if (value) query.set(name, value)
    else query.delete(name)
  }
  return query.size > 0 ? `?${query}` : ''
}

/** Changes the URL's query without asking the server for the page again. `push` makes Back return to before. */
export function setQuery(changes: Changes, { push = false } = {}): void {
  const url = location.pathname + withChanges(new URLSearchParams(location.search), changes)
  history[push ? 'pushState' : 'replaceState'](null, '', url)
}

export function useQuery(): Changes {
  return Object.fromEntries(useSearchParams())
}

/** What opens a panel, such as `{pod}`. Over a page of all clusters it names its own. */
export function usePanelQuery(): (opens: Changes) => Changes {
  const { cluster, pageCluster } = usePortal()
  return (opens) => (pageCluster === ALL ? { ...opens, on: cluster } : opens)
}

/** The pages that can show all clusters at once. */
export const FLEET_PAGES = ['/', '/pods', '/changes', '/requests']

/** Makes links that stay in this cluster and namespace. */
export function useHref(): (path: string, query?: Changes) => string {
  const { cluster, clusters, namespace } = usePortal()
  return (path, query) => {
    const isNamed = cluster === ALL ? FLEET_PAGES.includes(path) : clusters.length > 1
    return path + withChanges(new URLSearchParams(), { cluster: isNamed ? cluster : undefined, namespace, ...query })
  }
}
