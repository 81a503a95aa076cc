import { z } from 'zod'
import { canonicalQuantity } from '@/lib/core/features/autoscaling/formats/canonical-quantity'
import { required } from '@/lib/core/model/facts'
import { consentFields, type IntentDefinition } from '@/lib/core/model/intent'
import { QUOTA } from '@/lib/core/model/kinds'
import { nameOf, type Quota, refOf } from '@/lib/core/model/objects'
import { consent, notice } from '@/lib/core/model/plan'
import { pointer } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { parseQuantity } from '@/lib/core/model/quantity'
import { nameSchema, namespaceSchema } from '@/lib/core/model/target'
import { capitalised, listed } from '@/lib/core/model/words'
import { amountSchema, memorySchema } from './value-rules'

const schema = z.strictObject({
  type: z.literal('quota'),
  namespace: namespaceSchema,
  name: nameSchema.optional().describe('The ResourceQuota. Needed where the namespace has several.'),
  hard: z
    .record(
      z.string().max(320),
      amountSchema(0, 'Give an amount such as 20, 500m or 8Gi.').nullable(),
      'Give a map of resources to amounts.',
    )
    .refine((hard) => Object.keys(hard).length > 0 && Object.keys(hard).length <= 100, 'Give from 1 to 100 limits.')
    .superRefine((hard, context) => {
      for (const [resource, amount] of Object.entries(hard)) {
        const issue =
          /(memory|storage)$/.test(resource) &&
          parseQuantity(amount ?? 0) !== 0 &&
          memorySchema.safeParse(amount).error?.issues[0]
        if (issue) context.addIssue({ code: 'custom', path: [resource], message: issue.message })
      }
    })
    .describe('Limits to set; null lifts one, and the others stay.'),
  ...consentFields,
})

export const editQuota = {
  schema,
  plan({ namespace, name, hard }, facts) {
    const quotas = required(facts.list(QUOTA, namespace), `the quota of ${namespace}`)
    if (!name && quotas.length > 1) {
      const choices = listed(
        quotas.map(({ metadata }) => metadata.name),
        'disjunction',
      )
      throw new Problem(400, 'bad-input', `name: Name one of the quotas of ${namespace}: ${choices}.`, {
        field: 'name',
      })
    }
    const live = quotas.find(({ metadata }) => !name || metadata.name === name)
    const wanted = Object.entries(hard).map(
      ([resource, amount]) => [resource, amount && canonicalQuantity(amount)] as const,
    )
    const limits = Object.fromEntries(wanted.flatMap(([resource, amount]) => (amount ? [[resource, amount]] : [])))
    const quota: Quota = live ?? {
      apiVersion: 'v1',
      kind: 'ResourceQuota',
      metadata: { namespace, name: name ?? 'quota' },
      spec: { hard: limits },
    }
    const edits = Object.fromEntries(
      wanted.map(([resource, amount]) => [pointer('spec', 'hard', resource), amount ?? undefined]),
    )
    const phrases = wanted.map(([resource, amount]) =>
      amount ? `set ${resource} to ${amount}` : `lift the limit on ${resource}`,
    )
    return {
      summary: `${capitalised(listed(phrases))} in the quota of ${namespace}.`,
      subject: quota,
      steps: live
        ? [{ verb: 'patch', object: live, edits }]
        : Object.keys(limits).length > 0
          ? [{ verb: 'create', object: quota }]
          : [],
      warnings: Object.entries(limits).flatMap(([resource, amount]) => {
        const used = live?.status?.used?.[resource]
        if (live?.spec?.hard?.[resource] === undefined && /^((requests|limits)\.)?(cpu|memory)$/.test(resource))
          return notice(
            'quota-unstated',
            `From now on a pod is refused unless it, or a LimitRange, states ${resource}.`,
          )
        if ((parseQuantity(used) ?? 0) <= parseQuantity(amount)!) return []
        return consent(
          'quota-below-use',
          `${namespace} already uses more ${resource} than ${amount}. What runs stays, but cannot be replaced, so rollouts stall.`,
        )
      }),
      expect: [
        {
          type: 'holds',
          object: refOf(quota),
          holds: { status: { hard: Object.fromEntries(wanted) } },
          waiting: `Waiting for ${nameOf(quota)} to take effect.`,
        },
      ],
      undo: { by: 'inverse' },
    }
  },
} satisfies IntentDefinition<z.infer<typeof schema>>
