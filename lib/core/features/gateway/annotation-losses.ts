import { GUARD } from '@/lib/core/features/exposure/carried-metadata'
import type { Ingress } from '@/lib/core/model/entry-kinds'
import { nameOf } from '@/lib/core/model/objects'
import { type Loss, lost, NGINX } from './loss'
import { annotationOf, flagOf, numberOf } from './nginx-settings'

interface Guard {
  topic: string
  names: RegExp
  /** Ends the sentence "ANNOTATION has no equivalent in Gateway API: …". */
  effect: string
  /** It decides who gets in. */
  access?: boolean
}

const GUARDS: Guard[] = [
  { topic: 'client-certificates', names: /^auth-tls-/, effect: 'no client certificate is asked for', access: true },
  { topic: 'snippet', names: /snippet$/, effect: 'whatever it enforces or changes is gone' },
  {
    topic: 'authentication',
    names: /^(auth-|satisfy$|enable-global-auth$)/,
    effect: 'nobody has to sign in',
    access: true,
  },
  { topic: 'allow-list', names: /source-range$/, effect: 'every address is let in', access: true },
  { topic: 'rate-limit', names: /^(limit-|global-rate-limit)/, effect: 'requests are not limited' },
  { topic: 'firewall', names: /modsecurity|owasp/, effect: 'requests are not inspected' },
]

const TRANSLATED =
  /^(use-regex|rewrite-target|x-forwarded-prefix|app-root|(permanent|temporal)-redirect(-code)?|(force-)?ssl-redirect|preserve-trailing-slash|from-to-www-redirect|server-alias|ssl-passthrough|backend-protocol|upstream-vhost|custom-headers|enable-cors|cors-(allow-(origin|methods|headers|credentials)|expose-headers|max-age)|canary(-by-(header(-value|-pattern)?|cookie)|-weight(-total)?)?|proxy-ssl-(secret|verify|name|server-name))$/

/** These hold for every Ingress of a host, whichever of them bears one. */
const HOST_WIDE = /^(auth-tls-|server-snippet$)/

const EFFECTS: [RegExp, string][] = [
  [/^(affinity|session-cookie-|upstream-hash-by)/, 'a client no longer stays with one pod'],
  [/^proxy-body-size$/, "the Gateway's own limit on uploads applies, if it has one"],
  [/^(default-backend|custom-http-errors)$/, "errors get the Gateway's own page"],
  [/^mirror-/, 'requests are no longer mirrored'],
  [/timeout$/, "the Gateway's own timeout applies"],
]

function namesIn(ingress: Ingress): string[] {
  return Object.keys(ingress.metadata.annotations ?? {})
    .filter((key) => key.startsWith(NGINX))
    .map((key) => key.slice(NGINX.length))
    .filter((name) => annotationOf(ingress, name) && !(name.startsWith('enable-') && flagOf(ingress, name) === false))
    .sort()
}

function guardFor(name: string): Guard | undefined {
  return GUARDS.find(({ names }) => names.test(name))
}

export function listGuards(ingress: Ingress): string[] {
  return namesIn(ingress).filter(guardFor)
}

/** Only names are reported, since values can hold credentials. `neighbours` share a host with the Ingress. */
export function annotationLosses(ingress: Ingress, neighbours: Ingress[]): Loss[] {
  const borne = [
    ...namesIn(ingress).map((name) => ({ name, where: '' })),
    ...neighbours.flatMap((other) =>
      namesIn(other)
        .filter((name) => HOST_WIDE.test(name))
        .map((name) => ({ name, where: ` on ${nameOf(other)}, which holds for the whole host,` })),
    ),
  ]
  // One code has always stood for a guard of access. Where there are several kinds, each needs its own consent too.
  const several = new Set(borne.map(({ name }) => guardFor(name)).filter((guard) => guard?.access)).size > 1
  const losses = borne.flatMap(({ name, where }): Loss[] => {
    const guard = guardFor(name)
    if (TRANSLATED.test(name) || (/^proxy-(read|send)-timeout$/.test(name) && numberOf(ingress, name))) return []
    const effect = guard?.effect ?? EFFECTS.find(([names]) => names.test(name))?.[1]
    const message = `${NGINX}${name}${where} is not carried over${effect ? `: ${effect}` : ''}.`
    if (guard)
      return [{ ...lost(guard.access && !several ? 'access-control' : guard.topic, message, name), guard: true }]
    return GUARD.test(name)
      ? [{ ...lost('access-control', message, name), guard: true }]
      : [lost('annotations', message, name)]
  })
  const open = lost('access-control', `What ${nameOf(ingress)} serves is open to everyone who can reach the Gateway.`)
  return several ? [...losses, { ...open, guard: true }] : losses
}
