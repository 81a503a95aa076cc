import fc from 'fast-check'
import { expect, test } from 'vitest'
import { podOrder } from '@/lib/core/features/pods/pod-query'
import { memberTopic, mergeValues } from '@/lib/core/live/fleet'
import { cutWindow } from './feed'

test('a window over all clusters is the same window of all their pods sorted together', () => {
  const clusters = fc.array(fc.array(fc.nat(5), { maxLength: 12 }), { minLength: 1, maxLength: 4 })
  fc.assert(
    fc.property(clusters, fc.nat(30), fc.nat(10), fc.boolean(), (restarts, from, count, descending) => {
      const topic = { type: 'pods', sort: 'restarts', from, count, descending } as const
      const order = podOrder('restarts')
      const lists = restarts.map((own, cluster) =>
        own.map((restarts, index) => ({ namespace: 'a', name: `${index}-${cluster}`, restarts }) as never).sort(order),
      )
      const values = lists.map((rows) => ({
        ...cutWindow(rows, memberTopic(topic) as never),
        counts: { ok: rows.length },
      }))
      const all = lists.flat().sort(order)
      expect(mergeValues(topic, values, (row) => row)).toEqual({ ...cutWindow(all, topic), counts: { ok: all.length } })
    }),
    { seed: 19 },
  )
})
