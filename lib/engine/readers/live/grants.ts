import { changeMatcher } from '@/lib/core/live/change-filter'
import type { Topic, TopicOf, TopicValues } from '@/lib/core/live/topics'
import { type Change, type ChangeRecord, publicChange } from '@/lib/core/model/change'
import type { Caller } from '@/lib/engine/caller'
import { listChanges } from '@/lib/engine/changes/history'
import { listNamespaces } from '@/lib/engine/readers/kube/namespaces'
import { grantRequests } from '@/lib/engine/requests/request-feed'
import { grantApps } from './app-feed'
import { cutWindow, type Grant } from './feed'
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
    const window = cutWindow(changes, topic)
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
      return polledGrant(caller, topic, () => listNamespaces(caller))
    case 'view':
      return grantView(caller, topic)
  }
}
