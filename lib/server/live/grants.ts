import { type Change, type ChangeRecord, publicChange } from '@/lib/core/changes/change'
import { changeMatcher } from '@/lib/core/changes/change-filter'
import type { Topic, TopicOf, TopicValues } from '@/lib/core/live/topics'
import type { Caller } from '@/lib/server/auth/caller'
import { namespacesOf } from '@/lib/server/auth/namespaces'
import { listChanges } from '@/lib/server/changes/history'
import { grantRequests } from '@/lib/server/requests/request-feed'
import { grantApps } from './app-feed'
import { type Grant, windowOf } from './feed'
import { grantPods, grantTransitions } from './pod-feeds'
import { polledGrant } from './polled-feed'
import { grantView } from './view-feed'

const shown = new WeakMap<ChangeRecord, Change>()

/** The same object for as long as the record stands, so that a stream sends only the changes that moved. */
function stableChange(record: ChangeRecord): Change {
  if (!shown.has(record)) shown.set(record, publicChange(record))
  return shown.get(record)!
}

function grantChanges(caller: Caller, topic: TopicOf<'changes'>): Grant<TopicValues['changes']> {
  const load = async (): Promise<TopicValues['changes']> => {
    const { changes, faults } = await listChanges(caller, changeMatcher(topic))
    const window = windowOf(changes, topic)
    return { ...window, rows: window.rows.map(stableChange), faults }
  }
  return polledGrant(caller, topic, load)
}

/** Checks the caller's access to a topic, and gives the way to open it. */
export async function grantTopic(caller: Caller, topic: Topic): Promise<Grant> {
  switch (topic.type) {
    case 'pods':
      return grantPods(caller, topic)
    case 'transitions':
      return grantTransitions(caller, topic)
    case 'apps':
      return grantApps(caller, topic)
    case 'changes':
      return grantChanges(caller, topic)
    case 'requests':
      return grantRequests(caller, topic)
    case 'namespaces':
      return polledGrant(caller, topic, () => namespacesOf(caller))
    case 'view':
      return grantView(caller, topic)
  }
}
