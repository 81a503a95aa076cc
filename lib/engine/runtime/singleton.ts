/** One value per process. Next loads a module several times, so module state would exist several times too. */
export function singleton<T>(name: string, make: () => T): T {
  const shared = globalThis as Record<symbol, unknown>
  const key = Symbol.for(`trimtab.${name}`)
  if (!(key in shared)) shared[key] = make()
  return shared[key] as T
}
