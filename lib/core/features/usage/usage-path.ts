import type { Target } from '@/lib/core/model/target'

/** The address of a route that reads an app's past, below /api/v1. */
export function usagePath(
  route: '/usage' | '/usage/load',
  target: Target,
  more: { range?: string; component?: string } = {},
): string {
  const { apiVersion, kind, namespace, name } = target
  const given = Object.entries({ apiVersion, kind, namespace, name, ...more })
  return `${route}?${new URLSearchParams(given.flatMap(([key, value]) => (value ? [[key, value]] : [])))}`
}
