import { useSearchParams } from 'next/navigation'
import { usePortal } from './portal'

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

/** Makes links that stay in this cluster and namespace. */
export function useHref(): (path: string, query?: Changes) => string {
  const { cluster, clusters, namespace } = usePortal()
  const place = { cluster: clusters.length > 1 ? cluster : undefined, namespace }
  return (path, query) => path + withChanges(new URLSearchParams(), { ...place, ...query })
}
