import { type Blocker, type Check, consent } from '@/lib/core/changes/plan'
import { unserved } from '@/lib/core/exposure/entry-points'
import type { Facts } from '@/lib/core/kube/facts'
import { type Kind, ROUTE } from '@/lib/core/kube/kinds'
import { type KubeObject, nameOf, refOf } from '@/lib/core/kube/objects'
import { AWX, operatorFailure } from '@/lib/core/owners/awx-resource'
import { NOOBAA, rejection } from '@/lib/core/owners/noobaa-resource'
import { Problem } from '@/lib/core/problem'
import type { Order, Template } from './template'

function resource(facts: Facts, kind: Kind, { namespace, name }: Order, spec: object): KubeObject {
  return { apiVersion: facts.resource(kind)!.apiVersion, kind: kind.kind, metadata: { name, namespace }, spec }
}

function reports(object: KubeObject, status: object, blocker: Blocker): Check {
  const waiting = `Waiting for the operator to set up ${nameOf(object)}. It must be watching this namespace.`
  return { type: 'holds', object: refOf(object), holds: { status }, waiting, blocked: [blocker] }
}

export const awxApp: Template = {
  name: 'awx',
  title: 'AWX',
  description: 'Ansible’s automation server with its own Postgres, run by the AWX operator.',
  kinds: [AWX],
  schema: {
    type: 'object',
    required: [],
    properties: {
      replicas: {
        type: 'integer',
        title: 'Replicas',
        description: 'Of both web and task.',
        minimum: 1,
        maximum: 100,
        default: 1,
      },
      adminUser: {
        type: 'string',
        title: 'Admin user',
        description: 'The operator puts the password in a Secret.',
        default: 'admin',
        maxLength: 150,
      },
      entryPoint: { type: 'string', title: 'Entry point', enum: ['None', 'Route', 'Ingress'], default: 'None' },
      host: { type: 'string', format: 'hostname', title: 'Host', description: 'Such as awx.example.com.' },
    },
  },
  render(order, facts) {
    const { replicas, adminUser, host } = order.values
    const to = order.values.entryPoint as 'None' | 'Route' | 'Ingress'
    const absent = to !== 'None' && unserved(facts, to)
    if (absent) throw new Problem(409, absent.code, absent.message, { field: 'values.entryPoint' })
    if (host && to === 'None') {
      throw new Problem(400, 'bad-input', 'values.host: A host needs an entry point. Choose one, or clear the host.', {
        field: 'values.host',
      })
    }
    const entry = {
      None: {},
      Route: { ingress_type: 'Route', route_host: host },
      Ingress: { ingress_type: 'ingress', hostname: host },
    }[to]
    const awx = resource(facts, AWX, order, { replicas, admin_user: adminUser, service_type: 'ClusterIP', ...entry })
    return {
      objects: [awx],
      expect: [reports(awx, { conditions: [{ type: 'Running', reason: 'Successful' }] }, operatorFailure(awx))],
      warnings:
        to === 'None'
          ? []
          : [consent('wider-exposure', `The ${to} opens AWX ${order.name} to everyone who can reach it.`)],
    }
  },
}

export const noobaaApp: Template = {
  name: 'noobaa',
  title: 'NooBaa',
  description: 'S3-compatible object storage, run by the NooBaa operator. A namespace holds one.',
  kinds: [NOOBAA],
  schema: {
    type: 'object',
    required: [],
    properties: {
      loadBalancer: { type: 'boolean', title: 'Give S3 a load balancer', default: false },
    },
  },
  render(order, facts) {
    const { namespace, name, values } = order
    // Its Services are named s3 and sts whatever it is called itself.
    const other = facts.list(NOOBAA, namespace).value?.find(({ metadata }) => metadata.name !== name)
    if (other) {
      throw new Problem(
        409,
        'name-taken',
        `${namespace} already has NooBaa ${other.metadata.name}, and can hold only one.`,
        { field: 'namespace' },
      )
    }
    const ways = [values.loadBalancer && 'load balancers', facts.resource(ROUTE) && 'Routes'].filter(Boolean)
    const opens = `The operator gives NooBaa ${name} ${ways.join(' and ')}, which open it to everyone who can reach them.`
    const noobaa = resource(facts, NOOBAA, order, { disableLoadBalancerService: !values.loadBalancer })
    return {
      objects: [noobaa],
      expect: [reports(noobaa, { phase: 'Ready' }, rejection(noobaa))],
      warnings: ways.length > 0 ? [consent('wider-exposure', opens)] : [],
    }
  },
}
