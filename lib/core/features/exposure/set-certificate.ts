import { z } from 'zod'
import { type Facts, ifReadable, isUnknown, optional } from '@/lib/core/model/facts'
import { fingerprint } from '@/lib/core/model/fingerprint'
import { consentFields, type IntentDefinition } from '@/lib/core/model/intent'
import { type Kind, kindOf, SECRET } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, refOf } from '@/lib/core/model/objects'
import { type Check, consent, type Plan, type Step } from '@/lib/core/model/plan'
import { withValues } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { HIDDEN } from '@/lib/core/model/redact'
import { nameSchema, readTarget, type Target, targetSchema } from '@/lib/core/model/target'
import { listed } from '@/lib/core/model/words'
import { ANNOTATIONS, kindAndName } from './annotations'
import { type CertificateStatus, judgePair, judgeSecret, judgeTlsSecret, servedHosts } from './certificate-status'
import { keyPairSecret, readKeyPair } from './certificates'
import { isEntryPoint, readTraffic } from './entry-points'
import { hostSchema, oneOf } from './inputs'
import { findGenerator, planEntryPoint } from './plan-entry-point'
import type { SwapMemo } from './swap'
import type { KeyPair } from './traffic'
import { undoSwap } from './undo-swap'

const CERT_MANAGER = 'cert-manager.io'
const CERTIFICATE: Kind = { group: CERT_MANAGER, kind: 'Certificate' }
const ISSUER_KINDS = ['ClusterIssuer', 'Issuer'] as const
/** With one of these, cert-manager overwrites whichever Secret the Ingress names. */
const SHIM_ANNOTATIONS = [`${CERT_MANAGER}/issuer`, `${CERT_MANAGER}/cluster-issuer`, 'kubernetes.io/tls-acme']

/** Just the blocks of one kind, so that a file with both halves, or with openssl's remarks, does for either field. */
function pemSchema(label: string, rule: string): z.ZodType<string, string> {
  const block = new RegExp(`-----BEGIN ${label}-----[^]*?-----END ${label}-----`, 'g')
  return z
    .string(rule)
    .max(65_536, { message: 'This is at most 64 KiB.', abort: true })
    .overwrite((text) =>
      (text.match(block) ?? []).map((found) => `${found.replace(/[ \t]*(\r\n?|\n)[ \t]*/g, '\n')}\n`).join(''),
    )
    .min(1, rule)
}

const schema = z
  .strictObject({
    type: z.literal('certificate'),
    target: targetSchema.describe('An Ingress or a Route.'),
    host: hostSchema.optional().describe('One host of an Ingress. Default: all.'),
    secret: nameSchema.optional().describe('An existing kubernetes.io/tls Secret.'),
    pair: z
      .strictObject({
        certificate: pemSchema(
          'CERTIFICATE',
          'Give the certificate in PEM, from its BEGIN CERTIFICATE line on, then its chain.',
        ),
        key: pemSchema('[A-Z ]{0,20}PRIVATE KEY', 'Give the private key in PEM, from its BEGIN PRIVATE KEY line on.'),
      })
      .optional(),
    issuer: z
      .strictObject({ kind: oneOf(ISSUER_KINDS), name: nameSchema })
      .optional()
      .describe('Of cert-manager.'),
    ...consentFields,
  })
  .refine(
    ({ secret, pair, issuer }) => [secret, pair, issuer].filter(Boolean).length === 1,
    'Give one of secret, pair and issuer.',
  )

type SetCertificate = z.infer<typeof schema>

/** Where the certificate comes from. */
interface Origin {
  words: string
  secret: KubeObject
  /** The Secret itself, or the Certificate that orders it. */
  made?: KubeObject
  status?: CertificateStatus
  issued?: Check
}

function upload(facts: Facts, entry: KubeObject, hosts: string[], pair: KeyPair): Origin {
  const info = facts.inspectCertificate(pair.certificate, pair.key)
  const refuse = (field: string, message: string): Problem =>
    new Problem(400, 'bad-input', `${field}: ${message}`, { field })
  if (!info) throw refuse('pair.certificate', 'This certificate is damaged. Copy it again.')
  if (info.key === 'unreadable')
    throw refuse('pair.key', 'This key is damaged, or has a passphrase. Give it unencrypted.')
  if (info.key === 'other')
    throw refuse('pair.key', 'This is not the key of the first certificate. The host’s own comes before its chain.')
  const { namespace, name } = refOf(entry)
  // A new Secret for each upload leaves the old one for undo.
  const blank = {
    namespace,
    name: `${name}-${fingerprint(pair.certificate)}`,
    annotations: { [ANNOTATIONS.madeFrom]: kindAndName(entry) },
  }
  const secret = keyPairSecret(blank, pair)
  return {
    words: 'the uploaded certificate',
    secret,
    made: secret,
    status: judgePair(facts, 'The certificate', pair, hosts),
  }
}

function order(
  facts: Facts,
  entry: KubeObject,
  hosts: string[],
  issuer: NonNullable<SetCertificate['issuer']>,
): Origin {
  const { namespace } = refOf(entry)
  const refuse = (code: string, message: string): Problem => new Problem(409, code, message, { field: 'issuer' })
  const apiVersion = facts.resource(CERTIFICATE)?.apiVersion
  if (!apiVersion)
    throw refuse('not-served', 'This cluster does not have cert-manager. Pick a Secret, or upload a pair.')
  if (entry.kind === 'Route')
    throw refuse(
      'not-renewable',
      'A Route holds a copy of its certificate, which cert-manager would not renew. Make it an Ingress first.',
    )
  if (hosts.length === 0)
    throw refuse('no-host', `${nameOf(entry)} has no host to issue a certificate for. Give it one first.`)
  if (facts.get({ group: CERT_MANAGER, kind: issuer.kind }, namespace, issuer.name).gap === 'missing')
    throw refuse('no-issuer', `${nameOf(issuer)} does not exist.`)
  const name = `${entry.metadata.name}-${fingerprint(JSON.stringify([hosts, nameOf(issuer)]))}-tls`
  const spec = { secretName: name, dnsNames: hosts, issuerRef: { group: CERT_MANAGER, ...issuer } }
  const made = { apiVersion, kind: CERTIFICATE.kind, metadata: { namespace, name }, spec }
  const waiting = `Waiting for ${nameOf(issuer)} to issue the certificate. DNS may have to lead here first.`
  return {
    words: `a certificate from ${nameOf(issuer)}`,
    secret: { apiVersion: 'v1', kind: 'Secret', metadata: made.metadata },
    made,
    issued: {
      type: 'holds',
      object: refOf(made),
      holds: { status: { conditions: [{ type: 'Ready', status: 'True' }] } },
      waiting,
    },
  }
}

function pick(facts: Facts, namespace: string, hosts: string[], name: string): Origin {
  const read = facts.get(SECRET, namespace, name)
  if (!isUnknown(read)) readKeyPair(facts, namespace, name)
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name } }
  return { words: `the certificate in Secret ${name}`, secret, status: judgeSecret(facts, namespace, name, hosts) }
}

function plan({ target, host, secret: picked, pair, issuer }: SetCertificate, facts: Facts): Plan {
  const named = readTarget(facts, target)
  const entry = findGenerator(facts, named) ?? named
  const { namespace } = refOf(entry)
  if (!isEntryPoint(entry) || entry.kind === 'HTTPRoute')
    throw new Problem(
      409,
      'no-certificate',
      `${nameOf(entry)} holds no certificate: name an Ingress or a Route. An HTTPRoute’s is its Gateway’s.`,
      { field: 'target' },
    )
  const shim = SHIM_ANNOTATIONS.find((key) => entry.metadata.annotations?.[key])
  if (shim)
    throw new Problem(
      409,
      'issuer-owned',
      `By its annotation ${shim}, cert-manager issues the certificates of ${nameOf(entry)} and would overwrite this one. Change or remove that annotation.`,
    )
  const rules = readTraffic(facts, entry).rules.filter((rule) => !host || rule.host === host)
  if (rules.length === 0)
    throw new Problem(400, 'bad-input', `host: ${nameOf(entry)} does not serve ${host ?? 'anything'}.`, {
      field: 'host',
    })
  if (rules.some(({ tls }) => tls?.termination === 'passthrough'))
    throw new Problem(
      409,
      'no-certificate',
      `${nameOf(entry)} passes TLS through, so the pods serve their own certificate.`,
    )
  const hosts = servedHosts(rules)
  const { words, secret, made, status, issued } = pair
    ? upload(facts, entry, hosts, pair)
    : issuer
      ? order(facts, entry, hosts, issuer)
      : pick(facts, namespace, hosts, picked!)

  const tlsSecret = secret.metadata.name
  const ahead: Facts = {
    ...facts,
    get: (kind, ...rest) =>
      made && kind === SECRET && rest[1] === tlsSecret ? { value: secret as never } : facts.get(kind, ...rest),
  }
  const only = host && servedHosts(readTraffic(facts, entry).rules).length > 1 ? { host } : undefined
  const swap = planEntryPoint(ahead, refOf(entry), entry.kind === 'Route' ? 'Route' : 'Ingress', {
    tlsSecret,
    ...(only && { only }),
  })
  const read = made && facts.get(kindOf(made), namespace, made.metadata.name)
  const fresh = made && read && !(read.gap === 'forbidden' ? undefined : optional(read, nameOf(made))) ? [made] : []
  const fault = status && !['valid', 'expiring', 'unknown'].includes(status.state)
  const { undo } = swap
  return {
    ...swap,
    summary: `Serve ${listed(hosts) || nameOf(entry)} with ${words}.`,
    // The old certificate serves until the new one is issued.
    steps: [
      ...fresh.map((object): Step => ({ verb: 'create', object })),
      ...(issued ? [{ verb: 'wait', until: issued } as const] : []),
      ...swap.steps,
    ],
    warnings: [
      ...swap.warnings.filter(({ code }) => !/^certificate-(expired|mismatch)$/.test(code)),
      ...(fault ? [consent(`certificate-${status.state}`, `${status.message} Browsers will refuse it.`)] : []),
    ],
    effects: [
      ...(swap.effects ?? []),
      ...(!fault && status?.message ? [status.message] : []),
      ...(status?.state === 'valid'
        ? [`It is for ${listed(status.hosts!)}, until ${status.notAfter!.slice(0, 10)}.`]
        : []),
      ...(status?.selfSigned ? ['It is self-signed, so browsers will warn unless they are told to trust it.'] : []),
    ],
    expect: [...(issued ? [issued] : []), ...swap.expect],
    undo: issued
      ? { by: 'inverse' }
      : undo.by === 'planner'
        ? { ...undo, memo: withValues(undo.memo, { '/made': [...(undo.memo as SwapMemo).made, ...fresh.map(refOf)] }) }
        : undo,
  }
}

export const setCertificate = {
  schema,
  plan,
  undo: (memo, facts) => undoSwap(memo, facts),
  redact: (intent) => (intent.pair ? { ...intent, pair: { certificate: HIDDEN, key: HIDDEN } } : intent),
} satisfies IntentDefinition<SetCertificate>

/** What an entry point could be given. A list is absent where the caller may not read it. */
export interface CertificateChoices {
  hosts: string[]
  secrets?: (CertificateStatus & { name: string })[]
  /** Absent without cert-manager. */
  issuers?: { kind: (typeof ISSUER_KINDS)[number]; name: string }[]
}

export function certificateChoices(facts: Facts, target: Target): CertificateChoices {
  const entry = readTarget(facts, target)
  const secrets = ifReadable(facts.list(SECRET, target.namespace, { fieldSelector: 'type=kubernetes.io/tls' }))
  return {
    hosts: isEntryPoint(entry) ? servedHosts(readTraffic(facts, entry).rules) : [],
    secrets: secrets?.map((secret) => ({ name: secret.metadata.name, ...judgeTlsSecret(facts, secret, []) })),
    issuers:
      facts.resource(CERTIFICATE) &&
      ISSUER_KINDS.flatMap((kind) =>
        (ifReadable(facts.list({ group: CERT_MANAGER, kind }, target.namespace)) ?? []).map(({ metadata }) => ({
          kind,
          name: metadata.name,
        })),
      ),
  }
}
