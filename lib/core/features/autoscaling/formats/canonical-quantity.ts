const DECIMAL = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E']
const BINARY = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei']
const NANO = 10n ** 9n

function reduce(value: bigint, base: bigint, steps: number): [digits: bigint, power: number] {
  let power = 0
  while (power < steps && value % base ** BigInt(power + 1) === 0n) power++
  return [value / base ** BigInt(power), power]
}

/** A valid, positive quantity as the API server returns it. Any other spelling is a permanent diff in Terraform. */
export function canonicalQuantity(text: string): string {
  const [, whole = '', fraction = '', exponent, suffix = ''] = /^\+?(\d*)\.?(\d*)(?:[eE]([+-]?\d+))?(\D*)$/.exec(text)!
  const binary = suffix.endsWith('i')
  const shift = Number(exponent ?? 0) + (binary ? 9 : 3 * DECIMAL.indexOf(suffix)) - fraction.length
  const digits = BigInt(whole + fraction) * (binary ? 1024n ** BigInt(BINARY.indexOf(suffix)) : 1n)
  const scale = 10n ** BigInt(Math.abs(shift))
  const nanos = shift >= 0 ? digits * scale : (digits + scale - 1n) / scale
  if (binary && nanos % NANO === 0n && nanos >= 1024n * NANO) {
    const [count, power] = reduce(nanos / NANO, 1024n, BINARY.length - 1)
    return `${count}${BINARY[power]}`
  }
  const [count, power] = reduce(nanos, 1000n, DECIMAL.length - 1)
  return exponent === undefined || power === 3 ? `${count}${DECIMAL[power]}` : `${count}e${3 * power - 9}`
}
