import type { Connection } from '@/lib/engine/readers/kube/connection'

/** Who is asking, and of which cluster. Secrets sit behind functions, so no log or page can carry them off. */
export interface Caller {
  user: string
  cluster: string
  /** The same key means the same cluster and the same permissions. */
  key: string
  defaultNamespace?: string
  /** Known in team mode only. */
  groups?: string[]
  connection(): Connection
  /** Calls carry the connection's credentials, and act as `user` and `groups`. */
  impersonate?: boolean
  /** Calls carry this token, and none of the connection's credentials. */
  token?(): string
  /** Who runs the shared watches, if not the caller. */
  watcher?: Caller
  /** Trimtab writing its own records, which --read-only allows. */
  keepsRecords?: boolean
}

export function watcherFor(caller: Caller): Caller {
  return caller.watcher ?? caller
}
