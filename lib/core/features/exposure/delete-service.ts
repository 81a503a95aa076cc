import { z } from 'zod'
import { WORKLOAD_KINDS } from '@/lib/core/features/apps/app'
import { type Facts, ifReadable, isUnknown } from '@/lib/core/model/facts'
import { fromLists } from '@/lib/core/model/from-lists'
import { consentFields, type IntentDefinition } from '@/lib/core/model/intent'
import { ENDPOINTS, isKind, SERVICE } from '@/lib/core/model/kinds'
import { nameOf, type ObjectRef, refOf, type Service } from '@/lib/core/model/objects'
import { consent } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { readTarget, targetSchema } from '@/lib/core/model/target'
import { listed } from '@/lib/core/model/words'
import { leadsTo, listEntryPoints, warnUnseen } from './entry-points'
import { externalAddresses, serves } from './services'

/** Whether it is known to select no workload, not even a stopped one, and to have no pod behind it. */
function isLeftover(facts: Facts, service: Service): boolean {
  const { namespace, name } = refOf(service)
  const endpoints = fromLists(facts).get(ENDPOINTS, namespace, name)
  const lists = WORKLOAD_KINDS.map((kind) => facts.list(kind, namespace))
  if (!service.spec?.selector || [endpoints, ...lists].some(isUnknown) || ifReadable(endpoints)?.subsets?.length)
    return false
  return !lists.some((list) => ifReadable(list)?.some((workload) => serves(service, workload)))
}

/** Services that are on no app's page, and so would be seen nowhere else. */
export function findLeftoverServices(facts: Facts, namespace: string): ObjectRef[] {
  const services = ifReadable(facts.list(SERVICE, namespace)) ?? []
  return services.filter((service) => !service.metadata.ownerReferences && isLeftover(facts, service)).map(refOf)
}

const schema = z.strictObject({ type: z.literal('delete-service'), target: targetSchema, ...consentFields })

export const deleteService = {
  schema,
  plan({ target }, facts) {
    const service = readTarget(facts, target) as Service
    const { namespace, name } = refOf(service)
    if (!isKind(service, SERVICE))
      throw new Problem(400, 'bad-input', `target: ${nameOf(service)} is no Service.`, { field: 'target' })
    const entries = listEntryPoints(facts, namespace).filter((entry) => leadsTo(facts, entry, name))
    const addresses = externalAddresses(service)
    const risks = [
      !isLeftover(facts, service) && `${nameOf(service)} may be in use, and whoever calls it is cut off.`,
      entries.length > 0 && `${listed(entries.map(nameOf))} will stay and lead nowhere.`,
      addresses.length > 0 && `Its address ${listed(addresses)} is given up, and undo may get another.`,
    ].filter(Boolean)
    return {
      summary: `Delete ${nameOf(service)}.`,
      subject: service,
      steps: service.metadata.deletionTimestamp ? [] : [{ verb: 'delete', object: service }],
      warnings: [
        ...(risks.length > 0 ? [consent('service-removed', risks.join(' '))] : []),
        ...warnUnseen(facts, namespace, 'one may still lead to it'),
      ],
      expect: [{ type: 'gone', object: refOf(service), uid: service.metadata.uid }],
      undo: { by: 'inverse' },
    }
  },
} satisfies IntentDefinition<z.infer<typeof schema>>
