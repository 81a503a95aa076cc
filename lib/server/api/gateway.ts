import { z } from 'zod'
import { readinessSchema, readReadiness } from '@/lib/core/features/gateway/readiness'
import { namespaceSchema } from '@/lib/core/model/target'
import { engine } from '@/lib/server/engine'
import { operation } from './operation'

const blank = z.literal('')

export const getGatewayReadiness = operation({
  method: 'GET',
  path: '/gateway-readiness',
  summary: 'Say what each Ingress would lose on a Gateway',
  query: {
    namespace: namespaceSchema.or(blank).optional(),
    gateway: z
      .string()
      .trim()
      .toLowerCase()
      .regex(/^([-a-z0-9]{1,63}\/[-.a-z0-9]{1,253})?$/, 'Name it as NAMESPACE/NAME.')
      .optional()
      .describe('Default: the namespace’s own, or the only one that takes its routes.'),
  },
  reply: readinessSchema,
  handle: ({ caller, query }) =>
    engine().read(caller, (facts) => readReadiness(facts, query.namespace, query.gateway || undefined)),
})
