export interface Point {
  seconds: number
  /** Null where the metric could not be read. */
  value: number | null
}

export interface Load {
  durationSeconds: number
  at: (seconds: number) => number | null
}

const MINUTE = 60
const DAY = 24 * 60 * MINUTE

/** Each shape runs from 0 (quiet) to 1 (peak). */
export const SHAPES = {
  spike: { title: 'Spike', seconds: 30 * MINUTE, level: (at: number) => Number(at >= 2 * MINUTE && at < 7 * MINUTE) },
  ramp: {
    title: 'Ramp',
    seconds: 60 * MINUTE,
    level: (at: number) => Math.max(0, Math.min(1, (at / MINUTE - 2) / 20, (50 - at / MINUTE) / 20)),
  },
  wave: { title: 'Daily wave', seconds: DAY, level: (at: number) => (1 - Math.cos((2 * Math.PI * at) / DAY)) / 2 },
  flapping: { title: 'Flapping', seconds: 40 * MINUTE, level: (at: number) => Math.floor(at / (2 * MINUTE)) % 2 },
}

export type Shape = keyof typeof SHAPES

export function shapedLoad(shape: Shape, quiet: number, peak: number): Load {
  const { seconds, level } = SHAPES[shape]
  return { durationSeconds: seconds, at: (at) => quiet + (peak - quiet) * level(at) }
}

/** Each of the sorted points holds until the next. Before the first there is no reading. */
export function stepFunction(points: Point[]): Load['at'] {
  let index = -1
  return (seconds) => {
    if (index >= 0 && points[index]!.seconds > seconds) index = -1
    while (index + 1 < points.length && points[index + 1]!.seconds <= seconds) index++
    return index < 0 ? null : points[index]!.value
  }
}

/** The last point lasts as long as the one before it. */
export function recordedLoad(points: Point[]): Load {
  const [before = 0, last = 0] = points.slice(-2).map((point) => point.seconds)
  return { durationSeconds: 2 * last - before, at: stepFunction(points) }
}
