import type { TopicOf, TopicValues } from '@/lib/core/live/topics'
import type { Caller } from '@/lib/engine/caller'
import { cutWindow, type Grant } from '@/lib/engine/readers/live/feed'
import { polledGrant } from '@/lib/engine/readers/live/polled-feed'
import { recentRequests } from './records'
import { listRequests } from './visible'

export function grantRequests(caller: Caller, topic: TopicOf<'requests'>): Grant<TopicValues['requests']> {
  return polledGrant(caller, topic, async () => {
    const { requests, faults } = await listRequests(caller, topic, recentRequests)
    return { ...cutWindow(requests, topic), waiting: requests.filter(({ mayDecide }) => mayDecide).length, faults }
  })
}
