import { WINDOW } from '@/lib/core/live/page-topics'
import type { TopicOf } from '@/lib/core/live/topics'

export function requestsTopic({ namespace, q }: Record<string, string | undefined>): TopicOf<'requests'> {
  return { type: 'requests', namespace: namespace || undefined, text: q || undefined, count: WINDOW }
}
