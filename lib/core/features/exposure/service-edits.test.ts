import fc from 'fast-check'
import { expect, it } from 'vitest'
import { withValues } from '@/lib/core/model/pointer'
import { service } from '@/test/cluster'
import { RANGES_ANNOTATION } from './allow-list'
import { SERVICE_TYPES } from './inputs'
import { serviceTypeEdits } from './service-edits'

const settings = fc.record(
  {
    loadBalancerSourceRanges: fc.subarray(['192.0.2.0/24', '2001:db8::/32'], { minLength: 1 }),
    externalTrafficPolicy: fc.constant('Local'),
    loadBalancerClass: fc.constant('example.com/edge'),
    loadBalancerIP: fc.constant('203.0.113.7'),
    allocateLoadBalancerNodePorts: fc.constant(false),
    externalIPs: fc.constant(['203.0.113.8']),
  },
  { requiredKeys: [] },
)
const annotations = fc.record({ [RANGES_ANNOTATION]: fc.constant('198.51.100.0/24') }, { requiredKeys: [] })

it('gives a load balancer all its settings back after any series of types', () => {
  fc.assert(
    fc.property(settings, annotations, fc.array(fc.constantFrom(...SERVICE_TYPES)), (spec, annotations, series) => {
      const first = service('team-a', 'shop', {
        metadata: { annotations: { ...annotations } },
        spec: { type: 'LoadBalancer', ...spec },
      })
      let now = first
      for (const to of [...series, 'LoadBalancer'] as const) {
        now = withValues(now, serviceTypeEdits(now, to))
        if (to === 'LoadBalancer') continue
        expect([
          now.spec.loadBalancerSourceRanges,
          now.spec.loadBalancerClass,
          now.metadata.annotations[RANGES_ANNOTATION],
        ]).toEqual([undefined, undefined, undefined])
      }
      expect(now).toEqual(first)
    }),
    { seed: 3, numRuns: 300 },
  )
})
