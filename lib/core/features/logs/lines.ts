import { LOG_LIMITS, type WireLine } from './log-wire'

const STAMP = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(\.\d+)?(Z|[+-]\d\d:\d\d) /
const HELD = LOG_LIMITS.lineLength + '2000-01-01T00:00:00.000000000+00:00 '.length

/** Cuts a timestamped log into lines. However long a line is, only its start is ever held. */
export class LineSplitter {
  private head = ''
  private length = 0
  private last = ''

  /** `at` dates a line that has no time of its own, such as the kubelet's own complaint, until one has. */
  constructor(private at: number) {}

  push(chunk: string): WireLine[] {
    return chunk.split('\n').flatMap((part, index, parts) => {
      this.head += part.slice(0, HELD - this.head.length)
      this.length += part.length
      this.last = part.at(-1) ?? this.last
      return index < parts.length - 1 ? this.finish() : []
    })
  }

  /** A last line that has no line break. */
  end(): WireLine[] {
    return this.length > 0 ? [this.finish()] : []
  }

  private finish(): WireLine {
    const [stamp = '', seconds, fraction = 0, zone] = STAMP.exec(this.head) ?? []
    if (stamp) this.at = Date.parse(`${seconds}${zone}`) + Number(fraction) * 1000 || this.at
    const length = this.length - stamp.length - Number(this.last === '\r')
    const text = this.head.slice(stamp.length, stamp.length + Math.min(length, LOG_LIMITS.lineLength))
    this.head = this.last = ''
    this.length = 0
    return { at: this.at, text, ...(length > text.length && { cut: length - text.length }) }
  }
}

const { burst, linesPerSecond, lineUnit } = LOG_LIMITS

function lineCost({ text }: WireLine): number {
  return Math.max(1, text.length / lineUnit)
}

/** One container's lines on their way to a viewer. In a flood the newest go through, and the rest are counted. */
export class LineQueue {
  private lines: WireLine[] = []
  private gap?: WireLine & { dropped: number }
  private allowance = burst
  private takenAt = 0

  add(lines: WireLine[]): void {
    for (const line of lines) this.lines.push(line)
    if (this.lines.length > 2 * burst) this.keepWithin(burst)
  }

  take(now: number): WireLine[] {
    this.allowance = Math.min(burst, this.allowance + (Math.max(0, now - this.takenAt) / 1000) * linesPerSecond)
    this.takenAt = now
    this.allowance -= this.keepWithin(this.allowance)
    const taken = this.gap ? [this.gap, ...this.lines] : this.lines
    this.lines = []
    this.gap = undefined
    return taken
  }

  /** Returns the cost of what is left. */
  private keepWithin(allowance: number): number {
    let [start, cost] = [this.lines.length, 0]
    while (start > 0 && cost + lineCost(this.lines[start - 1]!) <= allowance) cost += lineCost(this.lines[--start]!)
    const last = this.lines.splice(0, start).at(-1)
    if (last) this.gap = { at: last.at, text: '', dropped: start + (this.gap?.dropped ?? 0) }
    return cost
  }
}
