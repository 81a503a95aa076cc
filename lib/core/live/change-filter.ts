import { dequal } from 'dequal'
import { isInTransit } from '@/lib/core/features/sources/source-words'
import type { Change } from '@/lib/core/model/change'
import { valueAt } from '@/lib/core/model/pointer'
import { matchesText } from '@/lib/core/model/words'
import type { TopicOf } from './topics'

export type ChangeFilter = Partial<Omit<TopicOf<'changes'>, 'type' | 'from' | 'count'>>

const DOORS = ['Service', 'Route', 'Ingress', 'HTTPRoute']
const BACKENDS = ['/to/name', '/rules/0/http/paths/0/backend/service/name', '/rules/0/backendRefs/0/name']

/**
 * A record can name a Service or an entry point as its app, and holds no selector. It then counts for the app whose
 * name that Service has.
 */
function concernsApp({ app: own, subject, steps }: Change, app: NonNullable<ChangeFilter['app']>): boolean {
  if ([own, subject].some(({ kind, name }) => kind === app.kind && name === app.name)) return true
  if (!DOORS.includes(own.kind) || DOORS.includes(app.kind)) return false
  const spec = steps.flatMap(({ fields }) => fields).find(({ path }) => path === '/spec')
  const services = BACKENDS.flatMap((path) => valueAt(spec?.after ?? spec?.before, path) ?? [])
  return (own.kind === 'Service' || services.length === 0 ? [own.name] : services).includes(app.name)
}

export function changeMatcher({
  namespace,
  id,
  app,
  state,
  timed,
  inTransit,
  stuck,
  text,
}: ChangeFilter): (change: Change) => boolean {
  const hasText = matchesText(text)
  return (change) =>
    (!id || change.id === id) &&
    (!namespace ||
      change.namespace === namespace ||
      Boolean(change.apps?.some((one) => one.namespace === namespace))) &&
    (!state || change.state === state) &&
    (!timed || change.state === 'scheduled' || change.revertAt !== undefined) &&
    (!inTransit || isInTransit(change)) &&
    (!stuck || (['blocked', 'interrupted'].includes(change.state) && !isInTransit(change))) &&
    (!app ||
      (change.apps?.some((one) => dequal([one.namespace, one.kind, one.name], [namespace, app.kind, app.name])) ??
        concernsApp(change, app))) &&
    hasText(change.summary, change.user, change.requestedBy, change.reason, change.namespace, change.intent.type)
}
