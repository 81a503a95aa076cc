import { APP_HEALTHS } from '@/lib/core/features/apps/app-health'
import { kindInPath } from '@/lib/core/features/apps/app-path'
import { APP_SORTS } from '@/lib/core/features/apps/app-order'
import { HEALTHS } from '@/lib/core/features/pods/pod-health'
import { MAP_COLOURS, MAP_GROUPINGS } from '@/lib/core/features/pods/pod-map'
import { POD_SORTS } from '@/lib/core/features/pods/pod-query'
import type { ObjectRef } from '@/lib/core/model/objects'
import { CHANGE_STATES } from '@/lib/core/model/progress'
import type { TopicOf } from './topics'
import { MAX_FAVOURITES } from '@/lib/core/features/apps/app-order'

// The topics that a page's URL stands for. The server preloads the same ones that the browser then subscribes to.

type Query = Record<string, string | undefined>

/** Rows in a table's window: a tall screen's worth, and some to scroll into. */
export const WINDOW = 120
/** Past this many pods, tiles become a bar. */
export const MAX_TILES = 100

function oneOf<Choice extends string>(choices: readonly Choice[], typed = ''): Choice | undefined {
  return choices.find((choice) => choice === typed.trim().toLowerCase())
}

function scopeFilter({ namespace, q }: Query): { namespace?: string; text?: string } {
  return { namespace: namespace || undefined, text: q || undefined }
}

/** An app's page narrows the pods to its own. */
export interface PodPlace {
  namespace: string
  workloads: string[]
}

export function podPlace(...objects: ObjectRef[]): PodPlace {
  return {
    namespace: objects[0]!.namespace,
    workloads: [...new Set(objects.map(({ kind, name }) => `${kind}/${name}`))],
  }
}

export function podsTopic(query: Query, place?: PodPlace): TopicOf<'pods'> {
  const { selector, health, sort = '' } = query
  const order = { sort: oneOf(POD_SORTS, sort.replace(/^-/, '')), descending: sort.startsWith('-') || undefined }
  return {
    type: 'pods',
    ...scopeFilter(query),
    ...place,
    selector: selector || undefined,
    health: oneOf(HEALTHS, health),
    ...order,
    count: WINDOW,
  }
}

export function podMapTopic(query: Query): TopicOf<'pod-map'> {
  const { namespace, text, selector, health } = podsTopic(query)
  const [by, colour] = [oneOf(MAP_GROUPINGS, query.by) ?? 'node', oneOf(MAP_COLOURS, query.colour) ?? 'health']
  return { type: 'pod-map', namespace, text, selector, health, by, colour }
}

export function tilesTopic(workload: ObjectRef): TopicOf<'pods'> {
  return { type: 'pods', ...podPlace(workload), sort: 'age', descending: true, count: MAX_TILES }
}

export function appsTopic(query: Query, favourites: string[] = []): TopicOf<'apps'> {
  const { health, sort = '' } = query
  const order = { sort: oneOf(APP_SORTS, sort.replace(/^-/, '')), descending: sort.startsWith('-') || undefined }
  return {
    type: 'apps',
    ...scopeFilter(query),
    health: oneOf(APP_HEALTHS, health),
    ...order,
    favourites,
    usage: true,
    count: WINDOW,
  }
}

/** What the home page leads with. Favourites come first. */
export function failingTopic(namespace: string | undefined, favourites: string[]): TopicOf<'apps'> {
  return { type: 'apps', namespace, health: 'failing', favourites, count: MAX_FAVOURITES }
}

export function changesTopic(query: Query): TopicOf<'changes'> {
  return { type: 'changes', ...scopeFilter(query), state: oneOf(CHANGE_STATES, query.state), count: WINDOW }
}

export function appChangesTopic({ namespace, kind, name }: ObjectRef): TopicOf<'changes'> {
  return { type: 'changes', namespace, app: { kind, name }, count: WINDOW }
}

export function requestsTopic({ namespace, q }: Record<string, string | undefined>): TopicOf<'requests'> {
  return { type: 'requests', namespace: namespace || undefined, text: q || undefined, count: WINDOW }
}

export function schedulesTopic(query: Query): TopicOf<'schedules'> {
  return { type: 'schedules', ...scopeFilter(query), count: WINDOW }
}

export function timelineTopic(namespace: string, app?: ObjectRef): TopicOf<'timeline'> {
  return { type: 'timeline', namespace, app: app && { kind: kindInPath(app), name: app.name }, count: 50 }
}

/** Its one entry is the last change to an app, through Trimtab or elsewhere, up to when it began to fail. */
export function changeBeforeTopic(app: ObjectRef, failingSince?: number): TopicOf<'timeline'> {
  // The cluster's times are whole seconds, and a write is noted a moment late, so a failure can seem to come first.
  const until = failingSince && failingSince + 5000
  return { ...timelineTopic(app.namespace, app), only: 'changes', until, count: 1 }
}

const MOST_WAITING = 20

/** What waits for a person: stuck changes, requests, and changes on their way through Git. */
export function waitingTopics(namespace?: string): [TopicOf<'changes'>, TopicOf<'requests'>, TopicOf<'changes'>] {
  return [
    { type: 'changes', namespace, stuck: true, count: MOST_WAITING },
    { type: 'requests', namespace, state: 'pending', count: MOST_WAITING },
    { type: 'changes', namespace, inTransit: true, count: 100 },
  ]
}
