import { HEALTHS } from './pod-health'
import type { PodRow } from './pod-row'
import type { Usage } from './pod-sizes'

// A group's tiles are in the order of their shades, so a count of each shade is all that it takes to draw them.

export const MAP_GROUPINGS = ['node', 'app', 'namespace'] as const
export const MAP_COLOURS = ['health', 'cpu', 'memory'] as const
export type MapGrouping = (typeof MAP_GROUPINGS)[number]
export type MapColour = (typeof MAP_COLOURS)[number]

/** The least share of its limit, or else its request, that a pod of each shade uses. One more shade is "unknown". */
export const USAGE_STEPS = [0.9, 0.7, 0.3, 0]

/** How many of a group's tiles are named at a time. */
export const TILE_PAGE = 100

export interface MapGroup {
  key: string
  /** By shade, worst first. */
  counts: number[]
}

export function countShades(colour: MapColour): number {
  return colour === 'health' ? HEALTHS.length : USAGE_STEPS.length + 1
}

export function shadeOf(pod: PodRow, colour: MapColour, usage?: Usage): number {
  if (colour === 'health') return HEALTHS.indexOf(pod.health)
  const bound = pod.sizes?.[`${colour}Limit`] ?? pod.sizes?.[`${colour}Request`]
  return usage && bound ? USAGE_STEPS.findIndex((step) => usage[colour] / bound >= step) : USAGE_STEPS.length
}

export function groupOf({ namespace, node = '', workload = '' }: PodRow, by: MapGrouping): string {
  return by === 'app' ? `${namespace}/${workload}` : by === 'node' ? node : namespace
}

export function nameGroup(key: string, by: MapGrouping): string {
  if (by !== 'app') return key || 'No node yet'
  const [namespace, , name] = key.split('/')
  return `${namespace}/${name ?? '(no app)'}`
}
