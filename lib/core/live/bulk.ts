import type { AppRow } from '@/lib/core/features/apps/app-rows'
import { splitImage } from '@/lib/core/features/apps/image'
import type { IntentInput } from '@/lib/core/registry'

export type SetIntent = Extract<IntentInput, { type: 'set' }>
export type Member = SetIntent['intents'][number]

/** One thing to do to every selected app. */
export type Bulk =
  | { verb: 'stop' | 'start' | 'restart' }
  | { verb: 'scale'; count: number }
  | { verb: 'scale'; factor: number }
  | { verb: 'release'; from: string; to: string }

/** What that comes to for one app or component: an intent, or why there is none. */
export type Share = { app: AppRow; label: string } & (
  { intent: Member; why?: undefined } | { intent?: undefined; why: string }
)

/** "3" is a count; "x2", "2x", "×1.5" and "150%" are factors. */
export function parseScale(typed: string): Bulk | undefined {
  const text = typed
    .toLowerCase()
    .replace(/\s/g, '')
    .replace(/,(\d\d?)(?!\d)/, '.$1')
  if (/^\d{1,5}$/.test(text)) return { verb: 'scale', count: Number(text) }
  const [, before, after, unit] = /^(?:[x×*](\d*\.?\d+)|(\d*\.?\d+)([x×%]))$/.exec(text) ?? []
  const factor = Number(before ?? after) / (unit === '%' ? 100 : 1)
  return factor > 0 && factor <= 100 ? { verb: 'scale', factor } : undefined
}

export function isTag(text: string): boolean {
  return /^\w[\w.-]{0,127}$/.test(text)
}

/** The tags that these apps run, each with how many do. The commonest comes first. */
export function listTags(apps: AppRow[]): [tag: string, apps: number][] {
  const counts = new Map<string, number>()
  for (const { containers = [] } of apps)
    for (const tag of new Set(containers.map(({ image }) => splitImage(image).tag)))
      counts.set(tag, (counts.get(tag) ?? 0) + 1)
  return [...counts].sort(([, a], [, b]) => b - a)
}

function shareOut(app: AppRow, bulk: Bulk): Share[] {
  const { apiVersion, kind, namespace, name, components, containers = [] } = app
  const target = { apiVersion, kind, namespace, name }
  const whole = { app, label: `${kind} ${name}` }
  if (bulk.verb === 'release') {
    const matching = containers.filter(({ image }) => splitImage(image).tag === bulk.from)
    const why = containers.length > 0 ? `It does not run the tag ${bulk.from}.` : 'Its operator sets its images.'
    if (matching.length === 0) return [{ ...whole, why }]
    return matching.map(({ name: container, image, init }) => {
      const own = { app, label: containers.length > 1 ? `Container ${container} of ${whole.label}` : whole.label }
      // No two intents of a set may write the same list.
      if (matching.find((other) => other.init === init)!.name !== container)
        return { ...own, why: 'A set releases one container and one init container of an app. Release it afterwards.' }
      const settings = { container, image: `${splitImage(image).repository}:${bulk.to}` }
      return { ...own, intent: { type: 'configure', target, settings } }
    })
  }
  if (bulk.verb !== 'scale') return [{ ...whole, intent: { type: bulk.verb, target } }]
  if (components.length === 0) return [{ ...whole, why: 'It has no count.' }]
  return components.map(({ name: part, desired }) => {
    const component = app.workloads.length > 1 ? part : undefined
    const own = { app, label: component ? `${component} of ${whole.label}` : whole.label }
    // Rounded up, so that no factor stops an app. 10 × 1.1 is a hair over 11 in binary.
    const replicas = 'count' in bulk ? bulk.count : Math.ceil(desired * bulk.factor - 1e-9)
    if (desired === 0 && 'factor' in bulk) return { ...own, why: 'It is stopped, so a factor leaves it at 0.' }
    return { ...own, intent: { type: 'scale', target, component, replicas, autoscaler: 'min' } }
  })
}

export function planBulk(apps: AppRow[], bulk: Bulk): Share[] {
  return apps.flatMap((app) => shareOut(app, bulk))
}
