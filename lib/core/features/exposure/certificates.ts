import { ROUTE, type Route } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable, required } from '@/lib/core/model/facts'
import { LAST_APPLIED, toManifest } from '@/lib/core/model/fields'
import { isKind, SECRET } from '@/lib/core/model/kinds'
import { type KubeObject, refOf, type Secret } from '@/lib/core/model/objects'
import { valueAt, withValues } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { ANNOTATIONS, kindAndName } from './annotations'
import type { Blank, KeyPair } from './traffic'

export const KEY_PATH = '/spec/tls/key'

export function inlineKey(object: KubeObject): string | undefined {
  return (isKind(object, ROUTE) && (object as Route).spec?.tls?.key) || undefined
}

/** A manifest that may be stored. kubectl's copy of a Route repeats its key, even one that has since been replaced. */
export function withoutKey(object: KubeObject): KubeObject {
  const repeated = isKind(object, ROUTE) && /"key"|PRIVATE KEY/.test(String(valueAt(object, LAST_APPLIED)))
  return withValues(toManifest(object), { [KEY_PATH]: undefined, ...(repeated && { [LAST_APPLIED]: undefined }) })
}

/**
 * The Secret from which undo can give a Route its key back: one that holds it already, else a new one. So the key stays
 * in the cluster and out of the history. Undefined if the caller may not make one.
 */
export function keeperOf(facts: Facts, route: Route, planned: KubeObject[], known: string[]): Secret | undefined {
  const { namespace, name } = refOf(route)
  const { key = '', certificate, caCertificate: ca } = route.spec?.tls ?? {}
  const coming = planned.find((object) => isKind(object, SECRET) && keyOf(object)?.trim() === key.trim())
  if (coming) return coming

  const bases = [name, `${name}-${route.metadata.uid?.slice(0, 8)}`]
  const names = [
    route.metadata.annotations?.[ANNOTATIONS.tlsSecret] ?? [],
    known,
    bases.map((base) => `${base}-tls`),
  ].flat()
  const holder = names.find((candidate) => holdsKey(facts, namespace, candidate, key))
  if (holder) return ifReadable(facts.get(SECRET, namespace, holder))

  const free = bases.find((base) => facts.get(SECRET, namespace, `${base}-tls`).gap === 'missing')
  if (!free || !facts.can({ verb: 'create', kind: SECRET, namespace })) return undefined
  const blank = { namespace, name: free, annotations: { [ANNOTATIONS.madeFrom]: kindAndName(route) } }
  return keyPairSecret(blank, { key, certificate: certificate || '\n', ca })
}

export function secretText(secret: Secret | undefined, key: string): string | undefined {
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
