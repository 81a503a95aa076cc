import type { Facts } from '@/lib/core/model/facts'
import { Problem } from '@/lib/core/model/problem'
import type { EntryOptions } from './inputs'
import { portProblem, servicePort } from './ports'
import { addressOf, loss, type Rule, type Tls, type Traffic } from './traffic'

function refuse(field: keyof EntryOptions, message: string): never {
  throw new Problem(400, 'bad-input', message, { field })
}

function withTls(tls: Tls | undefined, { termination, tlsSecret }: EntryOptions): Tls | undefined {
  const chosen = termination ?? tls?.termination ?? (tlsSecret ? 'edge' : 'none')
  if (tlsSecret && chosen === 'none')
    refuse('tlsSecret', 'Plain HTTP uses no certificate. Leave the Secret out, or turn TLS on.')
  if (chosen === 'none') return undefined
  return { ...tls, termination: chosen, ...(tlsSecret && { secret: tlsSecret, inline: undefined }) }
}

/** The traffic with what the person set in place of what would carry over. */
export function withOptions(facts: Facts, namespace: string, traffic: Traffic, options: EntryOptions): Traffic {
  for (const field of ['host', 'path'] as const) {
    const values = new Set(traffic.rules.map((rule) => rule[field] ?? '*'))
    if (options[field] && values.size > 1)
      refuse(field, `One ${field} cannot stand for ${[...values].join(' and ')}. Leave it out to keep them all.`)
  }
  const losses = traffic.losses.filter(
    ({ code }) => !(options.tlsSecret && ['loses-certificate', 'loses-tls'].includes(code)),
  )
  const rules = traffic.rules.map((old): Rule => {
    const tls = withTls(old.tls, options)
    if (old.tls && !tls) losses.push(loss('tls', `${addressOf(old)} loses its TLS and is served in plain HTTP.`))
    if (old.tls && old.tls.termination !== 'edge' && (tls?.termination ?? 'edge') === 'edge')
      losses.push(
        loss(old.tls.termination, `Traffic to the pods is no longer encrypted, so their port must speak plain HTTP.`),
      )
    if (options.path && tls?.termination === 'passthrough' && options.path !== '/')
      refuse('path', 'With passthrough the router cannot see paths. Leave the path out.')
    if (options.path && (old.match !== 'Prefix' || (options.path !== old.path && old.path.startsWith(options.path))))
      losses.push(loss('path', `${addressOf(old)} widens to everything under ${options.path}.`))
    const backends = old.backends.map((backend) => {
      if (options.port === undefined) return backend
      const port = servicePort(facts, namespace, backend.service, options.port)
      if (!port) throw portProblem(facts, namespace, backend.service, options.port)
      return { ...backend, port }
    })
    return {
      ...old,
      host: options.host ?? old.host,
      ...(options.path && { path: options.path, match: 'Prefix' }),
      backends,
      tls,
    }
  })
  return { rules, ingressClass: options.ingressClass ?? traffic.ingressClass, losses }
}
