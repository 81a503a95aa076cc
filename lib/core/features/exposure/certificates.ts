import { type Facts, ifReadable, required } from '@/lib/core/model/facts'
import { SECRET } from '@/lib/core/model/kinds'
import type { Secret } from '@/lib/core/model/objects'
import { Problem } from '@/lib/core/model/problem'
import type { Blank, KeyPair } from './traffic'

function secretText(secret: Secret | undefined, key: string): string | undefined {
  const encoded = secret?.data?.[key]
  return encoded ? Buffer.from(encoded, 'base64').toString() : undefined
}

function readSecret(facts: Facts, namespace: string, name: string, keys: string[]): Secret {
  const read = facts.get(SECRET, namespace, name)
  const field = 'tlsSecret'
  if (read.gap === 'missing')
    throw new Problem(
      409,
      'no-certificate',
      `Secret ${name} does not exist in ${namespace}. Create it, or name another.`,
      { field },
    )
  const secret = required(read, `Secret ${name} in ${namespace}`)
  const lacking = keys.filter((key) => !secret.data?.[key])
  if (lacking.length === 0) return secret
  throw new Problem(409, 'no-certificate', `Secret ${name} has no ${lacking.join(' or ')}. Name a TLS Secret.`, {
    field,
  })
}

export function readKeyPair(facts: Facts, namespace: string, name: string): KeyPair {
  const secret = readSecret(facts, namespace, name, ['tls.crt', 'tls.key'])
  return {
    certificate: secretText(secret, 'tls.crt')!,
    key: secretText(secret, 'tls.key')!,
    ca: secretText(secret, 'ca.crt'),
  }
}

export function readCertificate(facts: Facts, namespace: string, name: string): string {
  return secretText(readSecret(facts, namespace, name, ['tls.crt']), 'tls.crt')!
}

export function keyOf(secret: Secret | undefined): string | undefined {
  return secretText(secret, 'tls.key')
}

export function holdsKey(facts: Facts, namespace: string, name: string, key: string): boolean {
  return keyOf(ifReadable(facts.get(SECRET, namespace, name)))?.trim() === key.trim()
}

function makeSecret(blank: Blank, suffix: string, type: string, texts: Record<string, string | undefined>): Secret {
  const entries = Object.entries(texts).flatMap(([key, text]) =>
    text ? [[key, Buffer.from(text).toString('base64')]] : [],
  )
  const metadata = { ...blank, name: `${blank.name}-${suffix}` }
  return { apiVersion: 'v1', kind: 'Secret', metadata, type, data: Object.fromEntries(entries) }
}

export function keyPairSecret(blank: Blank, { certificate, key, ca }: KeyPair): Secret {
  return makeSecret(blank, 'tls', 'kubernetes.io/tls', { 'tls.crt': certificate, 'tls.key': key, 'ca.crt': ca })
}

export function destinationCaSecret(blank: Blank, text: string): Secret {
  return makeSecret(blank, 'destination-ca', 'Opaque', { 'tls.crt': text })
}
