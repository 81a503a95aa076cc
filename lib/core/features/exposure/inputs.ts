import ipaddr from 'ipaddr.js'
import { z } from 'zod'
import { nameSchema, namespaceSchema } from '@/lib/core/model/target'
import { matchWord } from '@/lib/core/model/words'

export const SERVICE_TYPES = ['ClusterIP', 'NodePort', 'LoadBalancer'] as const
export const ENTRY_KINDS = ['Route', 'Ingress', 'HTTPRoute'] as const
export const TERMINATIONS = ['edge', 'passthrough', 'reencrypt', 'none'] as const

export type ServiceType = (typeof SERVICE_TYPES)[number]
export type EntryKind = (typeof ENTRY_KINDS)[number]

export function oneOf<const Word extends string>(words: readonly Word[]): z.ZodType<Word, unknown> {
  return z.preprocess((text) => matchWord(words, text) ?? text, z.enum(words, `Choose one of ${words.join(', ')}.`))
}

function cidrFault(text: string): string | undefined {
  const [address = ''] = text.split('/')
  // ipaddr.js also reads 10.1, 0x0a.0.0.1 and zones, which Kubernetes refuses.
  const isAddress = ipaddr.IPv4.isValidFourPartDecimal(address) || (ipaddr.IPv6.isValid(address) && !text.includes('%'))
  if (isAddress && address === text)
    return `Add a prefix length: ${text}/${text.includes(':') ? 128 : 32} is that one address.`
  if (!isAddress || !/\/(0|[1-9]\d*)$/.test(text) || !ipaddr.isValidCIDR(text))
    return `"${text}" is not a CIDR range such as 192.0.2.0/24.`
  const [parsed, bits] = ipaddr.parseCIDR(text)
  const network = (parsed.kind() === 'ipv4' ? ipaddr.IPv4 : ipaddr.IPv6).networkAddressFromCIDR(text).toString()
  if (network !== parsed.toString())
    return `${text} is ambiguous: write ${network}/${bits} for the range, or ${address}/${parsed.toByteArray().length * 8} for the one address.`
}

const cidrSchema = z
  .string()
  .trim()
  .toLowerCase()
  .max(50, { message: 'This is too long for a CIDR range.', abort: true })
  .superRefine((text, context) => {
    const message = cidrFault(text)
    if (message) context.addIssue({ code: 'custom', message })
  })

export const sourceRangesSchema = z
  .array(cidrSchema)
  .max(500, 'An allow-list holds at most 500 ranges.')
  .overwrite((ranges) => [...new Set(ranges)])

/** A list as people paste it: one to a line, or parted by commas or spaces. */
export function splitList(text: string): string[] {
  return text.split(/[\s,;]+/).filter(Boolean)
}

const LABEL = '[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?'

export const hostSchema = z
  .string()
  .trim()
  .toLowerCase()
  .overwrite((host) => host.replace(/(?<=[^.])\.$/, ''))
  .max(253, { message: 'A host is at most 253 characters.', abort: true })
  .refine((host) => !/[/:]/.test(host), { message: 'Give the host alone, with no scheme, port or path.', abort: true })
  .refine((host) => !/^[\d.]+$/.test(host), { message: 'A host is a DNS name, not an IP address.', abort: true })
  .regex(
    new RegExp(`^(\\*\\.)?${LABEL}(\\.${LABEL})*$`),
    'A host is a DNS name such as shop.example.com: ASCII letters, digits and inner hyphens, up to 63 between dots.',
  )

const PORT_RULE = "A port is a whole number from 1 to 65535, or the name of one of the Service's ports."

export const portNumberSchema = z.int(PORT_RULE).min(1, PORT_RULE).max(65535, PORT_RULE)

const portNameSchema = z.string().regex(new RegExp(`^(?=.*[a-z])${LABEL}$`), PORT_RULE)

export const portSchema = z.preprocess(
  (port) => (typeof port !== 'string' ? port : /^\s*\d+\s*$/.test(port) ? Number(port) : port.trim().toLowerCase()),
  z.union([portNumberSchema, portNameSchema], PORT_RULE),
)

/** The paths that all three kinds accept. */
export const urlPathSchema = z
  .string()
  .trim()
  .max(1024, { message: 'A path is at most 1024 characters.', abort: true })
  .regex(/^\/([-\w/.~!&',;=:@]|%[\da-f]{2})*$/i, 'A path starts with / and has no spaces, query or wildcard.')
  .refine((path) => !/\/\/|\/\.\.?(\/|$)|%2f/i.test(path), 'A path has no empty, "." or ".." part, and no %2F.')

const gatewayRefSchema = z.strictObject({ namespace: namespaceSchema.optional(), name: nameSchema })

export const gatewaySchema = z.union(
  [
    z
      .string()
      .trim()
      .toLowerCase()
      .max(317)
      .regex(/^([-a-z0-9]+\/)?[a-z0-9][-.a-z0-9]*$/, 'Name the Gateway as NAME or NAMESPACE/NAME.'),
    gatewayRefSchema,
  ],
  'Name the Gateway as NAME or NAMESPACE/NAME.',
)

/** What a person may set on an entry point. Whatever is left out carries over. */
export const entryOptionsSchema = z.strictObject({
  host: hostSchema.optional(),
  path: urlPathSchema.optional().describe('A path prefix.'),
  port: portSchema.optional().describe("The Service's port, by number or name."),
  termination: oneOf(TERMINATIONS).optional().describe('Where TLS ends; `none` is plain HTTP.'),
  tlsSecret: nameSchema
    .nullish()
    .describe('A kubernetes.io/tls Secret in the same namespace; null is the default certificate.'),
  ingressClass: nameSchema.nullish().describe("Null is the cluster's default."),
  gateway: gatewaySchema.optional().describe('NAME or NAMESPACE/NAME. Needed unless there is only one.'),
})

export type EntryOptions = z.infer<typeof entryOptionsSchema>

export const onlySchema = z
  .strictObject({ service: nameSchema.optional(), host: hostSchema.optional() })
  .describe('On a shared entry point: the options apply only to the rules of this Service, or this host of an Ingress.')

export type Only = z.infer<typeof onlySchema>

/** Options, and the rules that they are for. */
export type ScopedOptions = EntryOptions & { only?: Only }

/** An HTTPRoute's certificate is its Gateway's. */
export const OPTIONS_OF: Record<EntryKind, (keyof EntryOptions)[]> = {
  Route: ['host', 'path', 'port', 'termination', 'tlsSecret'],
  Ingress: ['host', 'path', 'port', 'termination', 'tlsSecret', 'ingressClass'],
  HTTPRoute: ['host', 'path', 'port', 'termination', 'gateway'],
}
