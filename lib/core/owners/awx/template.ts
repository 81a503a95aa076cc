import { operatorReports, operatorResource, type Template } from '@/lib/core/features/deploy/template'
import { unserved } from '@/lib/core/features/exposure/entry-points'
import { consent } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { AWX, operatorFailure } from './resource'

export const awxTemplate: Template = {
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
    const awx = operatorResource(facts, AWX, order, {
      replicas,
      admin_user: adminUser,
      service_type: 'ClusterIP',
      ...entry,
    })
    return {
      objects: [awx],
      expect: [operatorReports(awx, { conditions: [{ type: 'Running', reason: 'Successful' }] }, operatorFailure(awx))],
      warnings:
        to === 'None'
          ? []
          : [consent('wider-exposure', `The ${to} opens AWX ${order.name} to everyone who can reach it.`)],
    }
  },
}
