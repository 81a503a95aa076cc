import type { Kind } from '@/lib/core/model/kinds'
import type { Caller } from '@/lib/engine/caller'
import type { ReadOptions } from './read-facts'

export function isReconcilerKind({ group, kind }: Kind): boolean {
  return group.endsWith('.toolkit.fluxcd.io') || (group === 'argoproj.io' && /^App(lication|Project)/.test(kind))
}

/**
 * Teams can seldom read the Application that deploys their app, so the portal's account reads reconcilers' objects
 * for them. Only edited lines and the state of a sync come of it.
 */
export function withSourceAccess({ watcher }: Caller): ReadOptions {
  return {
    ifForbidden: (request) => (request.type === 'objects' && isReconcilerKind(request.resource) ? watcher : undefined),
  }
}
