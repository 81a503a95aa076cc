import { Cron } from 'croner'
import { parseDuration, parseTime } from '@/lib/core/model/duration'
import type { CronJob } from '@/lib/core/model/workload-kinds'

const HOUR_MS = 3_600_000

export interface Timetable {
  line: string
  /** Absent where the controller's own zone counts, which no API tells. It is then taken for UTC. */
  timeZone?: string
}

export function readTimetable({ spec }: CronJob): Timetable {
  const [, zone, line = ''] = /^(?:(?:CRON_)?TZ=(\S+)\s+)?(.*)$/s.exec(spec?.schedule.trim() ?? '') ?? []
  return { line, timeZone: spec?.timeZone ?? zone }
}

/** Kubernetes goes by the wall clock: a time that is skipped in spring has no run, and one that is repeated has two. */
function byWallClock({ line, timeZone = 'UTC' }: Timetable, after: number, count: number): number[] {
  const pattern = line.replace('@midnight', '@daily').replaceAll('?', '*')
  const cron = new Cron(pattern, { timezone: timeZone, sloppyRanges: true })
  const near = [after, after - HOUR_MS].flatMap((from) => cron.nextRuns(count + 1, new Date(from)).map(Number))
  const times = new Set(near.flatMap((time) => [time, time + HOUR_MS]))
  return [...times].filter((time) => time > after && cron.match(new Date(time))).sort((a, b) => a - b)
}

/** When its schedule next falls due, suspended or not. Undefined if the line or the zone cannot be read. */
export function nextRuns(cronJob: CronJob, after: number, count: number): number[] | undefined {
  const timetable = readTimetable(cronJob)
  const every = parseDuration(/^@every (.*)/.exec(timetable.line)?.[1] ?? '')
  if (every) {
    const from = parseTime(cronJob.status?.lastScheduleTime ?? cronJob.metadata.creationTimestamp) ?? after
    const passed = Math.floor((after - from) / every)
    return Array.from({ length: count }, (_, index) => from + (passed + index + 1) * every)
  }
  try {
    return byWallClock(timetable, after, count).slice(0, count)
  } catch {
    return undefined
  }
}
