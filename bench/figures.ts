export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? NaN
}

export function median(values: number[]): number {
  return quantile(values, 0.5)
}

function rounded(value: number): string {
  return Math.round(value).toLocaleString('en')
}

/** "120 ms (98–160, n=5)". */
export function spread(times: number[]): string {
  return `${rounded(median(times))} ms (${rounded(Math.min(...times))}–${rounded(Math.max(...times))}, n=${times.length})`
}

export function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`
}

export async function repeat<T>(times: number, run: (index: number) => Promise<T>): Promise<T[]> {
  const results: T[] = []
  for (let index = 0; index < times; index++) results.push(await run(index))
  return results
}

/** In milliseconds. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now()
  await work()
  return performance.now() - began
}

export function report(measure: string, figure: string, target?: { met: boolean; is: string }): void {
  console.log(`  ${measure.padEnd(34)} ${figure}${target ? `  [${target.met ? 'met' : 'MISSED'}: ${target.is}]` : ''}`)
}

/** Reports how many times sooner Trimtab is than kubectl, by their medians. */
export function reportSooner(measure: string, own: number[], theirs: number[], atLeast?: number): void {
  const ratio = median(theirs) / median(own)
  report(
    measure,
    `${spread(own)}, ${ratio.toFixed(1)}× sooner`,
    atLeast ? { met: ratio >= atLeast, is: `${atLeast}×` } : undefined,
  )
}
