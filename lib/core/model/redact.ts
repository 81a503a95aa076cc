import type { Field } from './fields'
import { isRecord } from './pointer'

export const HIDDEN = '(hidden)'

const SECRET_PATHS = [
  /\/env\/\d+\/value$/,
  /\/tls\/key$/,
  /(password|passwd|_pass|secret_key|token|_extra_env)$/i,
  /last-applied-configuration$/,
]

function mapSecrets(kind: string, path: string, value: unknown, map: (secret: string) => string): unknown {
  const inside = (key: string | number, item: unknown): unknown => mapSecrets(kind, `${path}/${key}`, item, map)
  if (Array.isArray(value)) return value.map((item, index) => inside(index, item))
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inside(key, item)]))
  if (typeof value !== 'string') return value
  const secret =
    value.includes('PRIVATE KEY-----') ||
    (kind === 'Secret' && /^\/(data|stringData)\//.test(path)) ||
    SECRET_PATHS.some((rule) => rule.test(path))
  return secret ? map(value) : value
}

/** A value from an object of this kind, without Secret values, env values, passwords or private keys. */
export function redact<T>(kind: string, value: T, path = ''): T {
  return mapSecrets(kind, path, value, () => HIDDEN) as T
}

/** The new values that `redact` would hide. */
export function secretsIn(kind: string, fields: Field[]): string[] {
  const found = new Set<string>()
  for (const { path, after } of fields) mapSecrets(kind, path, after, (secret) => (found.add(secret), secret))
  return [...found].filter(Boolean)
}

export function redactField(kind: string, { path, before, after }: Field): Field {
  return { path, before: redact(kind, before, path), after: redact(kind, after, path) }
}

export function hasHidden(value: unknown): boolean {
  return JSON.stringify(value ?? null).includes(JSON.stringify(HIDDEN))
}
