import { operatorReports, operatorResource, type Template } from '@/lib/core/features/deploy/template'
import { ROUTE } from '@/lib/core/model/entry-kinds'
import { ifReadable } from '@/lib/core/model/facts'
import { consent } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { NOOBAA, rejection } from './resource'

export const noobaaTemplate: Template = {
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
    const other = ifReadable(facts.list(NOOBAA, namespace))?.find(({ metadata }) => metadata.name !== name)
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
    const noobaa = operatorResource(facts, NOOBAA, order, { disableLoadBalancerService: !values.loadBalancer })
    return {
      objects: [noobaa],
      expect: [operatorReports(noobaa, { phase: 'Ready' }, rejection(noobaa))],
      warnings: ways.length > 0 ? [consent('wider-exposure', opens)] : [],
    }
  },
}
