import { z } from 'zod'
import { APP_HEALTHS, type AppHealth } from '@/lib/core/features/apps/app-health'
import { APP_SORTS, MAX_FAVOURITES } from '@/lib/core/features/apps/app-order'
import type { Found } from '@/lib/core/features/apps/find-objects'
import type { AppRow } from '@/lib/core/features/apps/app-rows'
import { type Health, HEALTHS } from '@/lib/core/features/pods/pod-health'
import type { NodeRow } from '@/lib/core/features/pods/node-row'
import { MAP_COLOURS, MAP_GROUPINGS, type MapGroup } from '@/lib/core/features/pods/pod-map'
import type { Usage } from '@/lib/core/features/pods/pod-sizes'
import type { PodRow } from '@/lib/core/features/pods/pod-row'
import { POD_SORTS } from '@/lib/core/features/pods/pod-query'
import type { Transitions } from '@/lib/core/features/pods/transitions'
import type { ChangeRequest } from '@/lib/core/features/requests/request'
import type { Schedule } from '@/lib/core/features/schedules/schedule'
import type { EnvValues, Timeline } from '@/lib/core/features/timeline/entry'
import type { Change } from '@/lib/core/model/change'
import type { Result } from '@/lib/core/model/problem'
import { CHANGE_STATES } from '@/lib/core/model/progress'
import { namespaceSchema, targetSchema } from '@/lib/core/model/target'
import { type View, type ViewName, VIEWS } from '@/lib/core/registry'

const text = z.string().max(1000).optional()
const scoped = { namespace: namespaceSchema.optional(), text }
const windowed = { from: z.int().min(0).optional(), count: z.int().min(0).max(500) }
const podFilter = { ...scoped, selector: text, workloads: z.array(z.string().max(400)).max(50).optional() }

const podList = {
  ...podFilter,
  ...windowed,
  health: z.enum(HEALTHS).optional(),
  sort: z.enum(POD_SORTS).optional(),
  descending: z.boolean().optional(),
}
const podMap = { ...podFilter, health: podList.health, by: z.enum(MAP_GROUPINGS), colour: z.enum(MAP_COLOURS) }

export const changeFilter = {
  ...scoped,
  id: text,
  app: z.strictObject({ kind: z.string(), name: z.string() }).optional(),
  state: z.enum(CHANGE_STATES).optional(),
  /** Only those that hold a reconciler off, or wait for a merge or a sync. */
  inTransit: z.literal(true).optional(),
  /** Only those that are blocked or interrupted, and not in transit. */
  stuck: z.literal(true).optional(),
  /** Only those that wait for their time, or for their revert's. */
  timed: z.literal(true).optional(),
}

export const MAX_ENTRIES = 2000

/** What a page can subscribe to. The server filters, sorts and cuts the window, so a tab's cost is flat. */
export const topicSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('pods'), ...podList }),
  z.strictObject({ type: z.literal('pod-usage'), ...podList }),
  z.strictObject({ type: z.literal('pod-map'), ...podMap }),
  z.strictObject({ type: z.literal('map-tiles'), ...podMap, group: z.string().max(1000), ...windowed }),
  z.strictObject({ type: z.literal('nodes') }),
  z.strictObject({ type: z.literal('transitions'), ...podFilter }),
  z.strictObject({
    type: z.literal('apps'),
    ...scoped,
    ...windowed,
    /** Only the apps of exactly this name. */
    name: text,
    health: z.enum(APP_HEALTHS).optional(),
    sort: z.enum(APP_SORTS).optional(),
    descending: z.boolean().optional(),
    favourites: z.array(z.string().max(400)).max(MAX_FAVOURITES).optional(),
    usage: z.boolean().optional(),
  }),
  z.strictObject({ type: z.literal('search'), text }),
  z.strictObject({ type: z.literal('changes'), ...changeFilter, ...windowed }),
  z.strictObject({ type: z.literal('requests'), ...scoped, ...windowed, state: z.literal('pending').optional() }),
  z.strictObject({ type: z.literal('schedules'), ...scoped, ...windowed }),
  z.strictObject({
    type: z.literal('timeline'),
    namespace: namespaceSchema,
    app: targetSchema.pick({ kind: true, name: true }).optional(),
    text,
    only: z.enum(['changes', 'effects']).optional(),
    until: z.number().optional(),
    /** One entry, with the values of its env variables. */
    id: text,
    count: z.int().min(0).max(MAX_ENTRIES),
  }),
  z.strictObject({ type: z.literal('namespaces') }),
  z.strictObject({ type: z.literal('view'), name: z.enum(Object.keys(VIEWS) as ViewName[]), target: targetSchema }),
])

export type Topic = z.infer<typeof topicSchema>
export type TopicOf<Type extends Topic['type']> = Extract<Topic, { type: Type }>

/** A cluster whose rows are missing from a list of all clusters, or are no longer live. */
export interface ClusterGap {
  cluster: string
  state: 'waiting' | 'failed' | 'stale' | 'skipped'
  message?: string
}

export interface Window<Row> {
  rows: Row[]
  from: number
  /** All rows that pass the filter. */
  total: number
  /** In a list of all clusters. */
  gaps?: ClusterGap[]
}

/** Present while the first list is still arriving. */
export interface Loading {
  loaded: number
  expected?: number
}

/** Usage is known of only some of the pods, or of none. */
export type UsageGap = 'partial' | 'none'

export interface TopicValues {
  /** `counts` leave the health filter aside. */
  pods: Window<PodRow> & { counts: Record<Health, number>; loading?: Loading }
  /** Of the same window of pods, by uid. */
  'pod-usage': { byPod: Record<string, Usage>; gap?: UsageGap }
  'pod-map': { rows: MapGroup[]; counts: Record<Health, number>; loading?: Loading; gap?: UsageGap }
  /** The pods of one group, in the order of their tiles. */
  'map-tiles': Window<PodRow & { usage?: Usage }>
  /** Those that are unwell. None for someone who may not watch nodes. */
  nodes: { rows: NodeRow[] }
  transitions: Transitions
  apps: Window<AppRow> & {
    counts: Record<AppHealth, number>
    loading?: Loading
    hiddenKinds: string[]
    unread: string[]
    /** The kinds of entry point and autoscaler that the caller may not list. */
    unlinked: string[]
    partlyMeasured?: boolean
  }
  search: { found: Found[] }
  /** `all`: the caller may list pods across the cluster. */
  namespaces: { names: string[]; all: boolean }
  timeline: Timeline & { values?: Result<EnvValues> }
  changes: Window<Change> & { faults: string[] }
  /** `waiting`: how many the caller could approve. */
  requests: Window<ChangeRequest> & { waiting: number; faults: string[] }
  schedules: Window<Schedule> & { faults: string[] }
}

export type ValueOf<T extends Topic> = T extends { type: 'view'; name: infer Name extends ViewName }
  ? View<Name>
  : TopicValues[Exclude<T['type'], 'view'>]
