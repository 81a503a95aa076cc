import { currentCount, expectCount, isScalableWorkload, scaleItself } from '@/lib/core/features/scaling/own-count'
import { findIn } from '@/lib/core/model/chain'
import { isKind, type Kind } from '@/lib/core/model/kinds'
import { nameOf } from '@/lib/core/model/objects'
import type { Owner } from '@/lib/core/model/owner'
import { consent, joinRedirects } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'

interface Scalable extends Kind {
  path: string
  least?: number
  shrinking?: string
}

/** Only kinds whose `/scale` is known to mean replicas. A Prometheus has one too, but it counts shards. */
const SCALABLE: Scalable[] = [
  { group: 'postgresql.cnpg.io', kind: 'Cluster', path: '/spec/instances', least: 1 },
  { group: 'postgresql.cnpg.io', kind: 'Pooler', path: '/spec/instances' },
  { group: 'monitoring.coreos.com', kind: 'Alertmanager', path: '/spec/replicas' },
  {
    group: 'kafka.strimzi.io',
    kind: 'KafkaNodePool',
    path: '/spec/replicas',
    shrinking: 'Partitions on the brokers that go must be moved first, or their data is lost.',
  },
]

export const scalable: Owner = {
  scale(question) {
    const { chain, wish } = question
    const object = findIn(chain, ...SCALABLE)
    if (!object) return undefined
    const { path, least = 0, shrinking } = SCALABLE.find((kind) => isKind(object, kind))!
    const wanted = wish === 'stop' ? 0 : typeof wish === 'number' ? wish : undefined
    if (wanted !== undefined && wanted < least) {
      throw new Problem(409, 'below-minimum', `${nameOf(object)} needs at least ${least}.`, { field: 'replicas' })
    }
    const redirect = scaleItself(question, object, path)
    const shrinks = shrinking && wanted !== undefined && wanted < currentCount({ object, path })
    const workload = chain[0].object
    return joinRedirects(redirect, {
      warnings: shrinks ? [consent('data-loss', shrinking)] : [],
      expect: isScalableWorkload(workload) && wanted !== undefined ? [expectCount(workload, wanted)] : [],
    })
  },
}
