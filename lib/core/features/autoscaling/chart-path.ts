export interface Frame {
  x: (seconds: number) => number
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
    let top = Infinity
    let bottom = -Infinity
    let last = NaN
    for (; index < points.length && Math.round(x(points[index]!.seconds)) === column; index++) {
      last = Math.round(y(valueOf(points[index]!)))
      top = Math.min(top, last)
      bottom = Math.max(bottom, last)
    }
    if (!path) path = `M${column},${last}`
    else if (top === pen && bottom === pen && index < points.length) continue
    path += top === bottom ? `H${column}V${last}` : `H${column}V${top}V${bottom}V${last}`
    pen = last
  }
  return path
}
