import { expect, test } from 'vitest'
import type { Facts } from '@/lib/core/model/facts'
import { selfSigned } from '@/sandbox/control-plane/credentials'
import { targetOf } from '@/test/changes'
import { manifest, service } from '@/test/cluster'
import { hostIn, ingress } from '@/test/exposure'
import { factsOf } from '@/test/listed-facts'
import { judgePair } from './certificate-status'
import { setCertificate } from './set-certificate'

const DAY = 86_400_000
const { cert: certificate, key } = await selfSigned('*.example.com')
const end = Date.parse(factsOf([]).inspectCertificate(certificate)!.notAfter)

test.each([
  ['valid', 30, 'shop.example.com'],
  ['expiring', 5, 'shop.example.com'],
  ['expired', -1, 'shop.example.com'],
  ['invalid', 5000, 'shop.example.com'],
  ['mismatch', 30, 'example.com'],
  ['mismatch', 30, 'a.shop.example.com'],
])('a wildcard certificate is %s with %i days left on %s', (state, days, host) => {
  const facts = { ...factsOf([]), now: end - days * DAY }
  expect(judgePair(facts, 'It', { certificate, key }, [host]).state).toBe(state)
})

test('an issuer’s certificate is ordered and awaited before the Ingress uses it', () => {
  const entry = ingress('ns', 'shop')
  const issuer = { kind: 'Issuer', name: 'acme' } as const
  const apiVersion = 'cert-manager.io/v1'
  const without = factsOf([entry, service('ns', 'shop'), manifest({ apiVersion, kind: 'Issuer' }, 'ns', 'acme')])
  const plan = (facts: Facts) => setCertificate.plan({ type: 'certificate', target: targetOf(entry), issuer }, facts)
  expect(() => plan(without)).toThrow('does not have cert-manager')

  const served = { apiVersion, plural: 'certificates', namespaced: true, subresources: [] }
  const { steps } = plan({
    ...without,
    resource: (kind) => (kind.kind === 'Certificate' ? { ...kind, ...served } : without.resource(kind)),
  })
  const [order, wait, patch] = steps as any[]
  expect(order.object.spec).toMatchObject({ dnsNames: [hostIn('ns')], issuerRef: issuer })
  expect(wait.until.object.kind).toBe('Certificate')
  expect(JSON.stringify(patch.edits)).toContain(order.object.spec.secretName)
})
