/** `pointer('metadata', 'annotations', 'a/b')` is `/metadata/annotations/a~1b`. */
export function pointer(...keys: (string | number)[]): string {
  return keys.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('')
}

export function pointerKeys(path: string): string[] {
  return path
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'))
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

function child(parent: unknown, key: string): unknown {
  const has = typeof parent === 'object' && parent !== null && Object.hasOwn(parent, key)
  return has ? (parent as Record<string, unknown>)[key] : undefined
}

export function valueAt(root: unknown, path: string): unknown {
  return pointerKeys(path).reduce(child, root) ?? undefined
}

function withKeys(root: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value
  const old = child(root, key)
  if (old === undefined && value === undefined) return root
  const next = withKeys(old, rest, value)
  if (Array.isArray(root)) return root.toSpliced(Number(key), 1, ...(next === undefined ? [] : [next]))
  const copy: Record<string, unknown> = { ...(isRecord(root) ? root : {}), [key]: next }
  if (next === undefined) delete copy[key]
  return copy
}

/** A copy with each path set, or removed where the value is undefined. */
export function withValues<T>(root: T, values: Record<string, unknown>): T {
  return Object.entries(values).reduce<unknown>(
    (copy, [path, value]) => withKeys(copy, pointerKeys(path), value),
    root,
  ) as T
}

/** `/spec/ports/0/name` as people write it: `spec.ports[0].name`. */
export function dotted(path: string): string {
  return pointerKeys(path)
    .map((key) => (/^\d+$/.test(key) ? `[${key}]` : /^[\w-]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`))
    .join('')
    .replace(/^\./, '')
}
