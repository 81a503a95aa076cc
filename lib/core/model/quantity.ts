const SUFFIXES: Record<string, number> = {
  n: 1e-9,
  u: 1e-6,
  m: 1e-3,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  P: 1e15,
  E: 1e18,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
  Pi: 2 ** 50,
  Ei: 2 ** 60,
}

const QUANTITY = /^([+-]?(?:\d+\.?\d*|\.\d+))(?:([eE][+-]?\d+)|([numkMGTPE]|[KMGTPE]i))?$/

/** The value of a Kubernetes quantity, or undefined if the API server would refuse the text. */
export function parseQuantity(text: string | number | undefined): number | undefined {
  const match = QUANTITY.exec(String(text).trim())
  if (!match) return undefined
  const [, digits, exponent = '', suffix] = match
  const factor = suffix ? SUFFIXES[suffix]! : 1
  // Shifting the decimal point in the text keeps 100m at exactly 0.1.
  const value =
    suffix && !suffix.endsWith('i')
      ? Number(`${digits}e${Math.round(Math.log10(factor))}`)
      : Number(digits + exponent) * factor
  return Number.isFinite(value) ? value : undefined
}

/** A value for people to read, to two decimals: `300Mi` for bytes, else `250m` or `1.5`. */
export function formatQuantity(value: number, unit: 'bytes' | 'count' = 'count'): string {
  const suffixes = unit === 'bytes' ? ['Ei', 'Pi', 'Ti', 'Gi', 'Mi', 'Ki'] : ['E', 'P', 'T', 'G', 'M', 'k']
  const small = unit === 'count' && value !== 0 && Math.abs(value) < 1
  const suffix = small ? 'm' : suffixes.find((candidate) => Math.abs(value) >= SUFFIXES[candidate]!)
  return `${Number((value / (suffix ? SUFFIXES[suffix]! : 1)).toFixed(2))}${suffix ?? ''}`
}
