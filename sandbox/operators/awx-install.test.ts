import { expect, test } from 'vitest'
import { awx } from '@/test/cluster-fixtures'
import { AwxInstall } from './awx-install'

const OMITTED = undefined

test.each([
  // own, shared, manage, then the count on 2.0.0 and 2.4.0, on 2.5.0 and 2.17.0, and on 2.18.0 and 2.19.1
  [2, 3, true, 2, 2, 2],
  [2, 0, true, 2, 2, 2],
  [undefined, 3, true, 3, 3, 3],
  [undefined, undefined, undefined, 1, 1, 1],
  [0, 3, true, 3, 0, 0],
  [0, 0, true, OMITTED, 0, 0],
  [undefined, 0, true, OMITTED, 0, 0],
  [2, 3, false, 2, 2, OMITTED],
])('own %s, replicas %s, manage %s', (own, replicas, manage, old, middle, current) => {
  for (const tier of ['web', 'task'] as const) {
    const resource = awx('n', 'awx', {
      spec: { replicas, [`${tier}_replicas`]: own, [`${tier}_manage_replicas`]: manage },
    })
    const releases = ['2.0.0', '2.4.0', '2.5.0', '2.17.0', '2.18.0', '2.19.1']
    const counts = releases.map((release) => new AwxInstall(resource, release).replicas(tier))
    expect(counts).toEqual([old, old, middle, middle, current, current])
  }
})
