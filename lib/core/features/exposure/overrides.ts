import { dequal } from 'dequal'
import type { Facts } from '@/lib/core/model/facts'
import { consent } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { listed } from '@/lib/core/model/words'
import type { EntryOptions, Only, ScopedOptions } from './inputs'
import { portProblem, servicePort } from './ports'
import { addressOf, loss, type Rule, type Tls, type Traffic } from './traffic'

export function refuseOption(field: keyof ScopedOptions, message: string): never {
  throw new Problem(400, 'bad-input', message, { field })
}

export function isChosen(
  { service, host }: Only = {},
  ruleHost: string | undefined,
  services: (string | undefined)[],
): boolean {
  return (!host || host === ruleHost) && (!service || services.includes(service))
}

function backendNames({ backends }: Rule): string[] {
  return backends.map(({ service }) => service)
}

function withTls(tls: Tls | undefined, { termination, tlsSecret }: EntryOptions): Tls | undefined {
  const chosen = termination ?? tls?.termination ?? (tlsSecret ? 'edge' : 'none')
  if (tlsSecret && chosen === 'none')
    refuseOption('tlsSecret', 'Plain HTTP uses no certificate. Leave the Secret out, or turn TLS on.')
  if (chosen === 'none') return undefined
  return {
    ...tls,
    termination: chosen,
    ...(tlsSecret !== undefined && { secret: tlsSecret ?? undefined, inline: undefined }),
  }
}

/** One value never replaces several. */
function refuseMerging(chosen: Rule[], options: EntryOptions): void {
  const fields = [
    ['host', 'host', chosen.map(({ host }) => host ?? '*')],
    ['path', 'path', chosen.map(({ path }) => path)],
    [
      'port',
      'port',
      chosen.flatMap(({ backends: [first] }) =>
        first ? `${first.service}:${first.port?.number ?? first.port?.name ?? '?'}` : [],
      ),
    ],
    ['tlsSecret', 'Secret', chosen.map(({ tls }) => tls?.secret ?? 'no Secret')],
  ] as const
  for (const [field, noun, all] of fields) {
    const values = [...new Set(all)]
    if (options[field] !== undefined && values.length > 1)
      refuseOption(
        field,
        `One ${noun} cannot stand for ${listed(values)}. Say which Service or host it is for, or leave it out to keep them all.`,
      )
  }
}

/** The traffic with what the person set in place of what would carry over. Host and TLS belong to a whole host. */
export function withOptions(facts: Facts, namespace: string, traffic: Traffic, options: ScopedOptions): Traffic {
  const chosen = traffic.rules.filter((rule) => isChosen(options.only, rule.host, backendNames(rule)))
  if (options.only && chosen.length === 0)
    refuseOption('only', 'No rule of this entry point has that Service and host.')
  refuseMerging(chosen, options)
  const hosts = new Set(chosen.map(({ host }) => host))
  const losses = traffic.losses.filter(
    ({ code }) => !(options.tlsSecret && ['loses-certificate', 'loses-tls'].includes(code)),
  )
  const rules = traffic.rules.map((old): Rule => {
    if (!hosts.has(old.host)) return old
    const [host, tls] = [options.host ?? old.host, withTls(old.tls, options)]
    if (old.tls && !tls) losses.push(loss('tls', `${addressOf(old)} loses its TLS and is served in plain HTTP.`))
    if (tls && options.tlsSecret === null && (old.tls?.secret || old.tls?.inline))
      losses.push(loss('certificate', `${addressOf(old)} gets the default certificate in place of its own.`))
    if (old.tls && old.tls.termination !== 'edge' && (tls?.termination ?? 'edge') === 'edge')
      losses.push(
        loss(old.tls.termination, `Traffic to the pods is no longer encrypted, so their port must speak plain HTTP.`),
      )
    if (!chosen.includes(old)) {
      if (host !== old.host || !dequal(tls, old.tls))
        losses.push(
          consent(
            'shared-host',
            `${addressOf(old)} leads to ${listed(backendNames(old))} on the same host, so it changes too.`,
          ),
        )
      return { ...old, host, tls }
    }
    if (options.path && tls?.termination === 'passthrough' && options.path !== '/')
      refuseOption('path', 'With passthrough the router cannot see paths. Leave the path out.')
    if (options.path && (old.match !== 'Prefix' || (options.path !== old.path && old.path.startsWith(options.path))))
      losses.push(loss('path', `${addressOf(old)} widens to everything under ${options.path}.`))
    const backends = old.backends.map((backend) => {
      if (options.port === undefined) return backend
      const port = servicePort(facts, namespace, backend.service, options.port)
      if (!port) throw portProblem(facts, namespace, backend.service, options.port)
      return { ...backend, port }
    })
    return { ...old, host, ...(options.path && { path: options.path, match: 'Prefix' }), backends, tls }
  })
  const { ingressClass = traffic.ingressClass } = options
  return { rules, ingressClass: ingressClass ?? undefined, losses }
}
