export interface Frame {
  x: { (seconds: number): number; invert(pixel: number): number }
  /** Higher values lie further up. */
  y: (value: number) => number
}

/** An SVG path in which each value holds until the next. A pixel column keeps only its extremes and its last value. */
export function stepPath<T extends { seconds: number }>(
  points: T[],
  valueOf: (point: T) => number,
  { x, y }: Frame,
): string {
  let path = ''
  let pen = NaN
  for (let index = 0; index < points.length;) {
    const column = Math.round(x(points[index]!.seconds))
    // A day has ten points a column, so the scales are asked once for each column and not for each point.
    const end = x.invert(column + 0.5)
    let [least, most, value] = [Infinity, -Infinity, NaN]
    do {
      value = valueOf(points[index++]!)
      least = Math.min(least, value)
      most = Math.max(most, value)
    } while (index < points.length && points[index]!.seconds < end)
    const [top, bottom, last] = [Math.round(y(most)), Math.round(y(least)), Math.round(y(value))]
    if (!path) path = `M${column},${last}`
    else if (top === pen && bottom === pen && index < points.length) continue
    path += top === bottom ? `H${column}V${last}` : `H${column}V${top}V${bottom}V${last}`
    pen = last
  }
  return path
}
