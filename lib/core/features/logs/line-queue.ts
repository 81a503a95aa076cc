import { LOG_LIMITS, type WireLine } from './log-wire'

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
