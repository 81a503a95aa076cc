import type { TopicOf, TopicValues } from '@/lib/core/live/topics'
import type { Caller } from '@/lib/server/auth/caller'
import { type Grant, windowOf } from '@/lib/server/live/feed'
import { polledGrant } from '@/lib/server/live/polled-feed'
import { recentRequests } from './records'
import { listRequests } from './visible'

export function grantRequests(caller: Caller, topic: TopicOf<'requests'>): Grant<TopicValues['requests']> {
  return polledGrant(caller, topic, async () => {
    const { requests, faults } = await listRequests(caller, topic, recentRequests)
    return { ...windowOf(requests, topic), waiting: requests.filter(({ mayDecide }) => mayDecide).length, faults }
  })
}
