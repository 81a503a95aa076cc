import { adviceRequestSchema, adviceSchema } from '@/lib/core/features/advice/advice'
import { componentSchema, rangeSchema, recordedCpuSchema, usageSchema } from '@/lib/core/features/usage/usage'
import { targetSchema } from '@/lib/core/model/target'
import { engine } from '@/lib/server/engine'
import { operation } from './operation'

const place = { ...targetSchema.shape, component: componentSchema }

export const getUsage = operation({
  method: 'GET',
  path: '/usage',
  summary: "An app's CPU, memory, pods and restarts over time",
  query: { ...place, range: rangeSchema('1d') },
  reply: usageSchema,
  handle: ({ caller, query: { component, range, ...target } }) =>
    engine().advisor.usage(caller, { target, component, range }),
})

export const getRecordedCpu = operation({
  method: 'GET',
  path: '/usage/load',
  summary: "An app's CPU by the minute, to replay",
  query: { ...place, range: rangeSchema('7d') },
  reply: recordedCpuSchema,
  handle: ({ caller, query: { component, range, ...target } }) =>
    engine().advisor.recordedCpu(caller, { target, component, range }),
})

export const postAdvice = operation({
  method: 'POST',
  path: '/advice',
  summary: "Advise an autoscaling policy and requests from an app's history. It changes nothing",
  body: adviceRequestSchema,
  reply: adviceSchema,
  handle: ({ caller, body }) => engine().advisor.advise(caller, body),
})
