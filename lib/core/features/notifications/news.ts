import type { RequestRecord } from '@/lib/core/features/requests/request'
import type { ScheduleRecord } from '@/lib/core/features/schedules/schedule'
import type { ChangeRecord } from '@/lib/core/model/change'
import { valueAt } from '@/lib/core/model/pointer'

/** Something that people should hear of. It holds only sentences that the history shows, and so no values. */
export interface News {
  /** Such as `request.pending` or `change.failed`. */
  type: string
  cluster: string
  namespaces: string[]
  title: string
  summary: string
  message?: string
  user: string
  /** The record that it is about, and its page. */
  id: string
  path: string
  pullRequest?: unknown
}

const TITLES: Record<string, string> = {
  'awaiting-merge': 'A pull request waits',
  failed: 'A change failed',
  interrupted: 'A change was interrupted',
  blocked: 'A change is blocked',
  reverted: 'A change was reverted',
}

export function changeNews(before: ChangeRecord | undefined, after: ChangeRecord): News | undefined {
  const { id, state, cluster, namespace, apps = [], summary, message, user } = after
  const title = TITLES[state]
  if (!title || before?.state === state) return undefined
  const namespaces = [...new Set([namespace, ...apps.map((app) => app.namespace)])]
  const path = `/changes?${new URLSearchParams({ cluster, change: id })}`
  return {
    type: `change.${state}`,
    cluster,
    namespaces,
    title,
    summary,
    message,
    user,
    id,
    path,
    pullRequest: valueAt(after, '/pullRequest'),
  }
}

export function requestNews(before: RequestRecord | undefined, after: RequestRecord): News | undefined {
  const { id, cluster, namespace, summary, reason: message, requestedBy: user } = after
  if (before) return undefined
  const path = `/requests?${new URLSearchParams({ cluster, namespace })}`
  return {
    type: 'request.pending',
    cluster,
    namespaces: [namespace],
    title: 'A request waits for approval',
    summary,
    message,
    user,
    id,
    path,
  }
}

export function scheduleNews(before: ScheduleRecord | undefined, after: ScheduleRecord): News | undefined {
  const { id, cluster, namespace, name: summary, state, message, user } = after
  if (state !== 'blocked' || before?.state === state) return undefined
  const path = `/schedules?${new URLSearchParams({ cluster, namespace })}`
  const title = 'A schedule is blocked'
  return { type: 'schedule.blocked', cluster, namespaces: [namespace], title, summary, message, user, id, path }
}

/** Slack allows 3,000 characters in a section. */
const MAX_TEXT = 2500

/** Slack reads `<…>` as a link or a mention. Its imitators also read Markdown links and bare `@names`. */
function inert(text: string): string {
  return text
    .slice(0, MAX_TEXT)
    .replace(/@(?=\w)/g, '@\u200b')
    .replaceAll('](', ']\u200b(')
}

function escaped(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
}

/** Everything that a user wrote goes into plain-text blocks. `url` is the portal's page, if its address is known. */
export function slackMessage({ title, summary, message, user, cluster, namespaces }: News, url?: string): object {
  const plain = (text: string): object => ({
    type: 'plain_text',
    text: escaped(inert(text)).slice(0, 3000),
    emoji: false,
  })
  const link = url ? [{ type: 'mrkdwn', text: `<${escaped(url)}|Open in Trimtab>`, verbatim: true }] : []
  return {
    text: escaped(inert(`${title}: ${summary}`)),
    mrkdwn: false,
    unfurl_links: false,
    blocks: [
      { type: 'section', text: plain(`${title}: ${summary}`) },
      ...(message ? [{ type: 'section', text: plain(message) }] : []),
      { type: 'context', elements: [plain(`${user} · ${cluster} · ${namespaces.join(', ')}`), ...link] },
    ],
  }
}
