import Papa from 'papaparse'
import type { Change } from '@/lib/core/model/change'

const COLUMNS: Record<string, (change: Change) => string | undefined> = {
  time: ({ createdAt }) => createdAt,
  state: ({ state }) => state,
  cluster: ({ cluster }) => cluster,
  namespace: ({ namespace }) => namespace,
  kind: ({ app }) => app.kind,
  app: ({ app }) => app.name,
  type: ({ intent }) => intent.type,
  summary: ({ summary }) => summary,
  user: ({ user }) => user,
  requestedBy: ({ requestedBy }) => requestedBy,
  reason: ({ reason }) => reason,
  finishedBy: ({ finishedBy }) => finishedBy,
  message: ({ message }) => message,
  id: ({ id }) => id,
}

/** What a spreadsheet would run. Some trim a cell first, and some read the full-width signs too. */
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/

/** The byte order mark makes Excel read UTF-8. A cell that would be a formula gets an apostrophe before it. */
export function historyCsv(changes: Change[]): string {
  const rows = changes.map((change) => Object.values(COLUMNS).map((cell) => cell(change) ?? ''))
  return `\uFEFF${Papa.unparse([Object.keys(COLUMNS), ...rows], { quotes: true, escapeFormulae: FORMULA })}\r\n`
}
