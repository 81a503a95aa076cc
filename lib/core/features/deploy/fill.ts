import { isRecord } from '@/lib/core/model/pointer'
import type { Order } from './template'

/** `$${` is a literal `${`. */
export const PLACEHOLDER = /\$\$\{|\$\{([^{}]*)\}/g
export const WHOLE_PLACEHOLDER = /^\$\{([^{}]*)\}$/
export const CONDITION = '$if'

export function envList(env: unknown): { name: string; value: string }[] | undefined {
  const entries = Object.entries((env ?? {}) as Record<string, string>)
  return entries.length > 0 ? entries.map(([name, value]) => ({ name, value })) : undefined
}

/** `name`, `namespace`, `values.KEY` or `values.KEY | env`; undefined for anything else. */
export function parseReference(text: string): { own?: 'name' | 'namespace'; key?: string; asEnv: boolean } | undefined {
  const match = /^(?:(name|namespace)|values\.(\w+)\s*(\|\s*env)?)$/.exec(text.trim())
  return match ? { own: match[1] as 'name' | undefined, key: match[2], asEnv: Boolean(match[3]) } : undefined
}

function resolve(text: string, order: Order): unknown {
  const { own, key, asEnv } = parseReference(text)!
  const value = own ? order[own] : order.values[key!]
  return asEnv ? envList(value) : value
}

function fillText(text: string, order: Order): unknown {
  const whole = WHOLE_PLACEHOLDER.exec(text)
  if (whole) return resolve(whole[1]!, order)
  return text.replace(PLACEHOLDER, (_, inner?: string) =>
    inner === undefined ? '${' : String(resolve(inner, order) ?? ''),
  )
}

const TEXT_PLACES = [
  /\/(env|tolerations|httpHeaders|sysctls)\/\d+\/value$/,
  /\/(labels|matchLabels|annotations|nodeSelector)\/[^/]+$/,
  /^\/\d+\/(data|stringData|spec\/selector)\/(?!match(Labels|Expressions)$)[^/]+$/,
  /\/(args|command|matchExpressions\/\d+\/values)\/\d+$/,
  /\/(metadata|env\/\d+|containers\/\d+|ports\/\d+|volumes\/\d+|volumeMounts\/\d+)\/name$/,
]

/** Whether Kubernetes takes only text at this pointer into a template's objects. A number or a toggle becomes that. */
export function takesText(path: string): boolean {
  return TEXT_PLACES.some((place) => place.test(path))
}

/**
 * Puts values into a template's parsed objects. A value is never read again as YAML or as a placeholder, so it cannot
 * add a field. A field whose whole value was left out is left out too.
 */
export function fill(node: unknown, order: Order, path = ''): unknown {
  if (typeof node === 'string') {
    const value = fillText(node, order)
    return ['number', 'boolean'].includes(typeof value) && takesText(path) ? String(value) : value
  }
  if (Array.isArray(node)) {
    return node.flatMap((item, index) => fill(item, order, `${path}/${index}`) ?? [])
  }
  if (!isRecord(node)) return node
  const { [CONDITION]: condition, ...fields } = node
  if (condition !== undefined && !resolve(String(condition), order)) return undefined
  const filled = Object.entries(fields).map(([key, item]) => [
    key,
    fill(item, order, `${path}/${key.replaceAll('/', '~1')}`),
  ])
  return Object.fromEntries(filled.filter(([, item]) => item !== undefined))
}
