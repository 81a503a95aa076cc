import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { ENDPOINTS, SERVICE } from '@/lib/core/model/kinds'
import type { Service } from '@/lib/core/model/objects'
import { Problem } from '@/lib/core/model/problem'
import { fromLists } from '@/lib/core/model/from-lists'
import type { Backend, Port } from './traffic'

type ServicePort = NonNullable<NonNullable<Service['spec']>['ports']>[number]

/** The ports that HTTP can use. */
function tcpPorts(facts: Facts, namespace: string, service: string): ServicePort[] {
  const ports = ifReadable(fromLists(facts).get(SERVICE, namespace, service))?.spec?.ports ?? []
  return ports.filter(({ protocol = 'TCP' }) => protocol === 'TCP')
}

function toPort(port: ServicePort | undefined): Port | undefined {
  return port && { name: port.name, number: port.port }
}

/** A Service's port by its own name or number, as an Ingress and an HTTPRoute give it; without either, its only one. */
export function servicePort(facts: Facts, namespace: string, service: string, id?: string | number): Port | undefined {
  const ports = tcpPorts(facts, namespace, service)
  if (id === undefined) return ports.length === 1 ? toPort(ports[0]) : undefined
  return toPort(ports.find(({ name, port }) => id === name || id === port))
}

/** The same, but for what an existing object says, which stands even where the Service lacks it. */
export function namedPort(facts: Facts, namespace: string, service: string, id?: string | number): Port | undefined {
  const found = servicePort(facts, namespace, service, id)
  return found ?? (id === undefined ? undefined : typeof id === 'number' ? { number: id } : { name: id })
}

/** In a Route, a name is the Service's port, but a number is the pod's. */
export function routePort(facts: Facts, namespace: string, service: string, id?: string | number): Port | undefined {
  if (typeof id !== 'number') return namedPort(facts, namespace, service, id)
  const ports = tcpPorts(facts, namespace, service)
  const direct = ports.find(({ port, targetPort = port }) => targetPort === id)
  if (direct) return toPort(direct)
  const subsets = ifReadable(fromLists(facts).get(ENDPOINTS, namespace, service))?.subsets ?? []
  const live = subsets.flatMap((subset) => subset.ports ?? []).find(({ port }) => port === id)
  return live && toPort(ports.find(({ name }) => name === live.name))
}

export function portProblem(facts: Facts, namespace: string, service: string, given?: string | number): Problem {
  const choices = tcpPorts(facts, namespace, service).map(({ name, port }) => (name ? `${port} (${name})` : port))
  const cause =
    given === undefined
      ? `It is not clear which port of Service ${service} to use.`
      : `Service ${service} has no TCP port ${given}.`
  const advice =
    choices.length > 0 ? `Choose ${choices.join(' or ')}.` : 'The Service is missing, unreadable, or has no TCP port.'
  return new Problem(400, 'bad-port', `${cause} ${advice}`, { field: 'port' })
}

export function portNumber(facts: Facts, namespace: string, { service, port }: Backend): number {
  if (port?.number === undefined) throw portProblem(facts, namespace, service, port?.name)
  return port.number
}
