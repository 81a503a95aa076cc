import { counted } from '@/lib/core/model/words'
import { plainText } from './ansi'
import { type Batch, LOG_LIMITS, type LogStatus, type WireLine } from './log-wire'

export interface LogLine extends WireLine {
  id: number
  pod: string
  container: string
  /** The pod's place among those seen, which picks its colour. */
  hue: number
  /** Without colour codes. */
  plain: string
  /** Trimtab's own words, in place of lines that are missing. */
  notice?: boolean
}

export interface LogState {
  lines: LogLine[]
  /** How many lines came too fast, were too long, or made way for newer ones. */
  lost: { dropped: number; cut: number; scrolledOff: number }
}

export const NO_LINES: LogState = { lines: [], lost: { dropped: 0, cut: 0, scrolledOff: 0 } }

function describeGap({ dropped, restarted }: WireLine): string | undefined {
  if (restarted) return `The container restarted. Its new run follows, or the last ${LOG_LIMITS.tail} lines of it.`
  return dropped ? `${counted(dropped, 'line')} dropped: too many at once.` : undefined
}

/** The lines of all containers, merged by time. */
export class LogBuffer {
  state = NO_LINES
  private nextId = 0
  private readonly hues = new Map<string, number>()
  private readonly latest = new Map<string, number>()
  private seenBefore = new Map<string, { at: number; overlaps?: boolean }>()

  private readonly previousRuns = new Map<string, string>()
  private following: LogStatus['following'] = []
  private resumed = false

  /** A new stream starts with each container's last lines, some of which are here already. */
  reconnect(): void {
    this.resumed = true
    this.seenBefore = new Map([...this.latest].map(([source, at]) => [source, { at }]))
  }

  /** The time of the newest line, from which a new stream must make up for what was missed. */
  get lastAt(): number | undefined {
    return this.state.lines.at(-1)?.at
  }

  /** `following` is given whenever the containers that the stream reads have changed. */
  add(batches: Batch[], following?: LogStatus['following']): LogState {
    for (const batch of batches) this.forgetOlderRun(batch)
    const fresh = [...(following ? this.markGone(following) : []), ...batches.flatMap((batch) => this.linesOf(batch))]
    if (fresh.length === 0) return this.state
    // Nearly sorted already, which the built-in sort is quick at.
    const merged = this.state.lines.concat(fresh).sort((a, b) => a.at - b.at)
    const excess = Math.max(0, merged.length - LOG_LIMITS.kept)
    const { dropped, cut, scrolledOff } = this.state.lost
    const lost = {
      dropped: fresh.reduce((sum, line) => sum + (line.dropped ?? 0), dropped),
      cut: cut + fresh.filter((line) => line.cut).length,
      scrolledOff: scrolledOff + merged.splice(0, excess).filter(({ notice }) => !notice).length,
    }
    return (this.state = { lines: merged, lost })
  }

  private forgetOlderRun({ pod, container, previousRun }: Batch): void {
    const source = `${pod}/${container}`
    if (!previousRun || this.previousRuns.get(source) === previousRun) return
    this.previousRuns.set(source, previousRun)
    this.seenBefore.delete(source)
    this.latest.delete(source)
    this.state = {
      ...this.state,
      lines: this.state.lines.filter((line) => line.pod !== pod || line.container !== container),
    }
  }

  /** A pod's log goes with the pod, so what it wrote while no stream was open cannot be had. */
  private markGone(following: LogStatus['following']): LogLine[] {
    const stays = ({ pod, container }: (typeof following)[number]): boolean =>
      following.some((other) => other.pod === pod && other.container === container)
    const gone = this.resumed ? this.following.filter((source) => !stays(source)) : []
    this.following = following
    this.resumed = false
    return gone.map(({ pod, container }) => ({
      id: this.nextId++,
      at: this.latest.get(`${pod}/${container}`) ?? this.lastAt ?? 0,
      pod,
      container,
      hue: this.hues.get(pod) ?? 0,
      text: '',
      plain: 'Its last lines may be missing: the pod went, or was left out, while the stream was closed.',
      notice: true,
    }))
  }

  private linesOf({ pod, container, lines }: Batch): LogLine[] {
    const source = `${pod}/${container}`
    if (!this.hues.has(pod)) this.hues.set(pod, this.hues.size)
    const entry = (line: WireLine, notice?: string): LogLine => ({
      ...line,
      id: this.nextId++,
      pod,
      container,
      hue: this.hues.get(pod)!,
      plain: notice ?? plainText(line.text),
      notice: Boolean(notice),
    })
    const entries: LogLine[] = []
    for (const line of lines) {
      const seen = this.seenBefore.get(source)
      if (seen && line.at <= seen.at) {
        seen.overlaps = true
        continue
      }
      if (seen && !seen.overlaps)
        entries.push(entry({ at: line.at, text: '' }, 'Lines may be missing here: the stream was closed for a time.'))
      this.seenBefore.delete(source)
      this.latest.set(source, Math.max(line.at, this.latest.get(source) ?? 0))
      entries.push(entry(line, describeGap(line)))
    }
    return entries
  }
}

export function cutNotice(characters: number): string {
  return `${counted(characters, 'more character')} cut`
}

/** As a file: a time, a source and the text on each line, and Trimtab's notices in brackets. */
export function logText(lines: LogLine[]): string {
  return lines
    .map(({ at, pod, container, plain, notice, cut }) => {
      const text = notice ? `[${plain}]` : cut ? `${plain} [${cutNotice(cut)}]` : plain
      return `${new Date(at).toISOString()} ${pod}/${container} ${text}\n`
    })
    .join('')
}
