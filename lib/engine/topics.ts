import { changeMatcher } from '@/lib/core/live/change-filter'
import type { Topic, TopicOf, TopicValues } from '@/lib/core/live/topics'
import { type Change, type ChangeRecord, publicChange } from '@/lib/core/model/change'
import { matchesText } from '@/lib/core/model/words'
import { listChanges } from '@/lib/engine/changes/history'
import { listNamespaces } from '@/lib/engine/readers/kube/namespaces'
import { grantApps } from '@/lib/engine/readers/live/app-feed'
import { cutWindow, type Grant } from '@/lib/engine/readers/live/feed'
import { loadedGrant } from '@/lib/engine/readers/live/loaded-feed'
import { grantPodList, grantPodUsage } from '@/lib/engine/readers/live/measured-pods'
import { grantNodes } from '@/lib/engine/readers/live/node-feed'
import { grantTransitions } from '@/lib/engine/readers/live/pod-feeds'
import { grantMapTiles, grantPodMap } from '@/lib/engine/readers/live/pod-map-feed'
import { grantSearch } from '@/lib/engine/readers/live/search-feed'
import { grantView } from '@/lib/engine/readers/live/view-feed'
import { listRequests } from '@/lib/engine/requests/list'
import type { Schedules } from '@/lib/engine/schedules/schedules'
import type { Caller } from './caller'
import type { EngineContext } from './context'

const shown = new WeakMap<ChangeRecord, Change>()

/** The same object for as long as the record stands, so that a stream sends only the changes that moved. */
function stableChange(record: ChangeRecord): Change {
  if (!shown.has(record)) shown.set(record, publicChange(record))
  return shown.get(record)!
}

function grantChanges(
  context: EngineContext,
  caller: Caller,
  topic: TopicOf<'changes'>,
): Grant<TopicValues['changes']> {
  const load = async (): Promise<TopicValues['changes']> => {
    const { changes, faults } = await listChanges(context, caller, changeMatcher(topic), { watched: true })
    const window = cutWindow(changes, topic)
    return { ...window, rows: window.rows.map(stableChange), faults }
  }
  return loadedGrant(caller, topic, load, context.changes.subscribe)
}

function grantRequests(
  context: EngineContext,
  caller: Caller,
  topic: TopicOf<'requests'>,
): Grant<TopicValues['requests']> {
  const load = async (): Promise<TopicValues['requests']> => {
    const { requests, faults } = await listRequests(context, caller, topic, { watched: true })
    return { ...cutWindow(requests, topic), waiting: requests.filter(({ mayDecide }) => mayDecide).length, faults }
  }
  return loadedGrant(caller, topic, load, context.requests.subscribe, context.changes.subscribe)
}

function grantSchedules(
  context: EngineContext,
  schedules: Schedules,
  caller: Caller,
  topic: TopicOf<'schedules'>,
): Grant<TopicValues['schedules']> {
  const load = async (): Promise<TopicValues['schedules']> => {
    const { schedules: all, faults } = await schedules.list(caller, topic.namespace)
    const hasText = matchesText(topic.text)
    return {
      ...cutWindow(
        all.filter(({ name, namespace, user }) => hasText(name, namespace, user)),
        topic,
      ),
      faults,
    }
  }
  return loadedGrant(caller, topic, load, context.schedules.subscribe, context.sleepers.subscribe)
}

/** Checks the caller's access to a topic, and gives the way to open it. */
export async function grantTopic(
  context: EngineContext,
  schedules: Schedules,
  caller: Caller,
  topic: Exclude<Topic, { type: 'timeline' }>,
): Promise<Grant> {
  switch (topic.type) {
    case 'pods':
      return grantPodList(caller, topic)
    case 'pod-usage':
      return grantPodUsage(caller, topic)
    case 'pod-map':
      return grantPodMap(caller, topic)
    case 'map-tiles':
      return grantMapTiles(caller, topic)
    case 'nodes':
      return grantNodes(caller)
    case 'transitions':
      return grantTransitions(caller, topic)
    case 'apps':
      return grantApps(context.known, caller, topic)
    case 'search':
      return grantSearch(context.known, caller, topic)
    case 'changes':
      return grantChanges(context, caller, topic)
    case 'requests':
      return grantRequests(context, caller, topic)
    case 'schedules':
      return grantSchedules(context, schedules, caller, topic)
    case 'namespaces':
      return loadedGrant(caller, topic, () => listNamespaces(caller))
    case 'view':
      return grantView(context.known, caller, topic)
  }
}
