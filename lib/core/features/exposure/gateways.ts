import { GATEWAY, type Gateway, type Listener } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { Problem } from '@/lib/core/model/problem'
import type { EntryOptions } from './inputs'

export function gatewayId({ metadata }: Gateway): string {
  return `${metadata.namespace}/${metadata.name}`
}

function hostsMeet(a: string | undefined, b: string | undefined): boolean {
  const within = (host: string, pattern: string): boolean => pattern.startsWith('*.') && host.endsWith(pattern.slice(1))
  return !a || !b || a === b || within(a, b) || within(b, a)
}

/** The listeners that would take a route from `namespace` for `host`. A namespace selector is left to the Gateway. */
export function listenersFor(gateway: Gateway, namespace: string, host?: string): Listener[] {
  return (gateway.spec?.listeners ?? []).filter(
    ({ protocol, hostname, allowedRoutes }) =>
      ['HTTP', 'HTTPS'].includes(protocol) &&
      hostsMeet(hostname, host) &&
      ((allowedRoutes?.namespaces?.from ?? 'Same') !== 'Same' || gateway.metadata.namespace === namespace),
  )
}

/** The Secret that a listener serves, if an Ingress in `namespace` could use it too. */
export function localSecret(gateway: Gateway, listener: Listener, namespace: string): string | undefined {
  const ref = listener.tls?.certificateRefs?.[0]
  return (ref?.namespace ?? gateway.metadata.namespace) === namespace ? ref?.name : undefined
}

/** The Gateways that the caller can see and that take routes from `namespace`. */
export function gatewaysFor(facts: Facts, namespace: string): Gateway[] {
  const visible = ifReadable(facts.list(GATEWAY, '')) ?? ifReadable(facts.list(GATEWAY, namespace)) ?? []
  return visible.filter((gateway) => listenersFor(gateway, namespace).length > 0)
}

/** A Gateway that the caller may not read comes back without a spec. */
export function chooseGateway(facts: Facts, namespace: string, given: EntryOptions['gateway']): Gateway {
  const field = 'gateway'
  const [name, home] = typeof given === 'string' ? given.split('/').reverse() : [given?.name, given?.namespace]
  const named = name ? facts.get(GATEWAY, home ?? namespace, name) : undefined
  if (named && !named.gap) return named.value
  if (name && named?.gap === 'forbidden')
    return {
      apiVersion: facts.resource(GATEWAY)!.apiVersion,
      kind: 'Gateway',
      metadata: { namespace: home ?? namespace, name },
    }

  const visible = gatewaysFor(facts, namespace)
  const fitting = visible.filter(({ metadata }) => !home && (!name || metadata.name === name))
  if (fitting.length === 1) return fitting[0]!
  const cause = name ? `There is no single Gateway ${home ? `${home}/` : ''}${name}.` : 'An HTTPRoute needs a Gateway.'
  const advice =
    visible.length > 0
      ? `Choose ${visible.map(gatewayId).join(' or ')}.`
      : `You can see none that takes routes from ${namespace}. Name one as NAMESPACE/NAME.`
  throw new Problem(400, 'no-gateway', `${cause} ${advice}`, { field })
}
