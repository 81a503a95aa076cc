import type { ObjectRef } from '@/lib/core/model/objects'
import { isBatch } from '@/lib/core/model/workload-kinds'
import { appChangesTopic, timelineTopic } from './page-topics'
import type { Topic } from './topics'
import { viewTopic } from './wire'

interface Tab {
  title: string
  /** What the server reads for its first screen. */
  topics?(app: ObjectRef): Topic[]
  /** Default: every app has it. */
  fits?(app: ObjectRef): boolean
}

const keepsRunning = (app: ObjectRef): boolean => !isBatch(app)

/** An app's tabs in order, by their `?tab=`. `components/apps/app-tabs.tsx` draws each. */
const TABS = {
  overview: { title: 'Overview' },
  timeline: { title: 'Timeline', topics: (app) => [timelineTopic(app.namespace, app)] },
  usage: { title: 'Usage', fits: keepsRunning },
  exposure: { title: 'Exposure', fits: keepsRunning, topics: (app) => [viewTopic('exposure', app)] },
  autoscaling: { title: 'Autoscaling', fits: keepsRunning, topics: (app) => [viewTopic('autoscaling', app)] },
  release: { title: 'Release', fits: keepsRunning, topics: (app) => [viewTopic('release', app)] },
  settings: {
    title: 'Settings',
    fits: ({ kind }) => ['AWX', 'Tower'].includes(kind),
    topics: (app) => [viewTopic('settings', app)],
  },
  compare: { title: 'Compare', fits: keepsRunning, topics: (app) => [viewTopic('profile', app)] },
  yaml: { title: 'YAML', topics: (app) => [viewTopic('objects', app)] },
  events: { title: 'Events', topics: (app) => [viewTopic('events', app)] },
  history: { title: 'History', topics: (app) => [appChangesTopic(app)] },
} satisfies Record<string, Tab>

export type AppTabId = keyof typeof TABS
type AppTab = Tab & { id: AppTabId }

export function listAppTabs(app: ObjectRef): AppTab[] {
  const all = Object.entries<Tab>(TABS).map(([id, tab]) => ({ ...tab, id: id as AppTabId }))
  return all.filter(({ fits }) => fits?.(app) ?? true)
}

/** The overview, for a tab that this app does not have. */
export function findAppTab(app: ObjectRef, typed = ''): AppTab {
  const tabs = listAppTabs(app)
  return tabs.find(({ id }) => id === typed.trim().toLowerCase()) ?? tabs[0]!
}
