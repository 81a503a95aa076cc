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
