import type { Change } from '@/lib/core/model/change'
import { matchesText } from '@/lib/core/model/words'
import type { TopicOf } from './topics'

export type ChangeFilter = Partial<Omit<TopicOf<'changes'>, 'type' | 'from' | 'count'>>

export function changeMatcher({ namespace, id, app, state, text }: ChangeFilter): (change: Change) => boolean {
  const hasText = matchesText(text)
  return (change) =>
    (!id || change.id === id) &&
    (!namespace || change.namespace === namespace) &&
    (!state || change.state === state) &&
    (!app || (change.app.kind === app.kind && change.app.name === app.name)) &&
    hasText(change.summary, change.user, change.requestedBy, change.reason, change.namespace, change.intent.type)
}
