const SECOND = { size: 1, letter: 's' }
const MINUTE = { size: 60, letter: 'm' }
const HOUR = { size: 3600, letter: 'h' }
const DAY = { size: 86_400, letter: 'd' }
const YEAR = { size: 365 * DAY.size, letter: 'y' }

const STYLES = [
  { below: 2 * MINUTE.size, unit: SECOND },
  { below: 10 * MINUTE.size, unit: MINUTE, rest: SECOND },
  { below: 3 * HOUR.size, unit: MINUTE },
  { below: 8 * HOUR.size, unit: HOUR, rest: MINUTE },
  { below: 48 * HOUR.size, unit: HOUR },
  { below: 8 * DAY.size, unit: DAY, rest: HOUR },
  { below: 2 * YEAR.size, unit: DAY },
  { below: 8 * YEAR.size, unit: YEAR, rest: DAY },
]

/** Elapsed time as kubectl prints it. */
export function formatDuration(milliseconds: number): string {
  const seconds = Math.trunc(milliseconds / 1000)
  if (seconds < -1) return '<invalid>'
  if (seconds <= 0) return '0s'
  const { unit, rest } = STYLES.find(({ below }) => seconds < below) ?? { unit: YEAR }
  const remainder = rest ? Math.trunc((seconds % unit.size) / rest.size) : 0
  return `${Math.trunc(seconds / unit.size)}${unit.letter}${remainder ? `${remainder}${rest?.letter}` : ''}`
}

export function formatAge(since: number | undefined, now: number): string {
  return since === undefined ? '<unknown>' : formatDuration(now - since)
}

export function parseTime(timestamp: string | null | undefined): number | undefined {
  return timestamp ? Date.parse(timestamp) : undefined
}

const TYPED_UNITS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 }

/** The milliseconds in `90s`, `2h`, `3d` or `1h 30m`; undefined for anything else. */
export function parseDuration(typed: string): number | undefined {
  const text = typed.toLowerCase().replaceAll(/\s+(?!\d)|(?<!\d)\s+/g, '')
  if (!/^(\d+(\.\d+)?[smhdw])+$/.test(text)) return undefined
  const parts = [...text.matchAll(/([\d.]+)(\w)/g)]
  return Math.round(parts.reduce((sum, [, count, unit]) => sum + Number(count) * TYPED_UNITS[unit!]!, 0))
}
