// Between a page and the server. Binary frames are what is typed and shown; text frames are the messages below.

export const TERMINAL_PATH = '/api/terminal'
export const SHELLS = ['auto', 'bash', 'sh', 'ash', 'zsh', 'powershell', 'cmd'] as const
export type Shell = (typeof SHELLS)[number]

export interface Size {
  columns: number
  rows: number
}

export type TerminalNews = { type: 'open' } | { type: 'end'; message: string; code: string }
