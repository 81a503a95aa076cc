import { type Connection, digest } from '@/lib/engine/readers/kube/connection'

/** Who acts, on whichever cluster: a signed-in user, the holder of a token, or someone's delegation. */
export interface Principal {
  user: string
  /** Known in team mode only. */
  groups?: string[]
  /** Calls carry this token, and none of the connection's credentials. It is a function so that no log can carry it off. */
  token?(): string
}

/** A principal on one cluster. */
export interface Caller extends Principal {
  cluster: string
  /** The same key means the same cluster and the same permissions. */
  key: string
  defaultNamespace?: string
  connection(): Connection
  /** Calls carry the connection's credentials, and act as `user` and `groups`. */
  impersonate?: boolean
  /** Who runs the shared watches, if not the caller. */
  watcher?: Caller
  /** Trimtab writing its own records, which --read-only allows. */
  keepsRecords?: boolean
}

export function watcherFor(caller: Caller): Caller {
  return caller.watcher ?? caller
}

/** Reaches the portal's cluster as the principal, and never with the portal's own rights. */
export function actAs({ user, groups, token }: Principal, portal: Caller): Caller {
  const place = { cluster: portal.cluster, connection: portal.connection, watcher: portal }
  // Not by user: two tokens of one user may have different scopes.
  if (token) return { ...place, user, groups, token, key: digest(portal.key, 'token', token()) }
  return { ...place, user, groups, impersonate: true, key: digest(portal.key, user, groups) }
}
