import type { AppRow } from '@/lib/core/features/apps/app-rows'
import { capitalised } from '@/lib/core/model/words'
import type { IntentInput } from '@/lib/core/registry'

const VERBS = ['scale', 'stop', 'start', 'restart'] as const

/** What someone typed into the palette: "scale awx web 3", "restart shop/cache". */
export interface TypedCommand {
  verb: (typeof VERBS)[number]
  /** Words that find the app. */
  text: string
  name: string
  component?: string
  replicas?: number
}

export function parseCommand(typed: string): TypedCommand | undefined {
  const [first, app = '', ...rest] = typed.trim().toLowerCase().split(/\s+/)
  const verb = VERBS.find((candidate) => candidate === first)
  if (!verb) return undefined
  const count = rest.find((word) => !Number.isNaN(Number(word)))
  const component = rest.find((word) => word !== count && word !== 'to')
  const replicas = count === undefined ? undefined : Number(count)
  return { verb, text: app.replace('/', ' '), name: app.split('/').at(-1)!, component, replicas }
}

export interface Offer {
  app: AppRow
  label: string
  /** Absent while the command lacks its count. */
  intent?: IntentInput
}

/** The app of exactly the typed name comes first. */
export function closestFirst<Named extends { name: string }>(found: Named[], typed: string): Named[] {
  const rank = ({ name }: Named): number => (name === typed ? 0 : name.startsWith(typed) ? 1 : 2)
  return found.toSorted((a, b) => rank(a) - rank(b))
}

export function offersFor({ verb, name, component, replicas }: TypedCommand, apps: AppRow[]): Offer[] {
  return closestFirst(apps, name).flatMap((app): Offer[] => {
    const target = { apiVersion: app.apiVersion, kind: app.kind, namespace: app.namespace, name: app.name }
    const label = `${capitalised(verb)} ${app.name}`
    // These act on a whole app, which is not what someone who names a component asks for.
    if (verb !== 'scale') return component ? [] : [{ app, label, intent: { type: verb, target } }]
    if (component && component !== 'all' && !app.components.some((part) => part.name === component)) return []
    const intent =
      replicas === undefined ? undefined : ({ type: verb, target, component, replicas, autoscaler: 'min' } as const)
    return [{ app, label: `${label}${component ? ` ${component}` : ''} to ${replicas ?? '…'}`, intent }]
  })
}
