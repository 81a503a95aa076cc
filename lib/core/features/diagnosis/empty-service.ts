import type { WorkloadRow } from '@/lib/core/features/apps/workload-row'
import type { Service } from '@/lib/core/model/objects'
import { type Row, toRow } from '@/lib/core/model/row'
import { formatSelector, type Labels } from '@/lib/core/model/selector'
import type { Symptom } from './finding'

export interface ServiceRow extends Row {
  selector?: Labels
  /** Its type, if that opens it to the outside. */
  open?: string
}

const NAME_LABELS = ['trimtab.dev/app', 'app.kubernetes.io/name', 'app']

export function serviceRow(service: Service): ServiceRow {
  const { uid, namespace, name, labels } = toRow(service)
  return {
    uid,
    namespace,
    name,
    labels,
    selector: service.spec?.type === 'ExternalName' ? undefined : service.spec?.selector,
    open: ['LoadBalancer', 'NodePort'].find((type) => type === service.spec?.type),
  }
}

export function selectsLabels({ selector = {} }: ServiceRow, labels: Labels = {}): boolean {
  return Object.entries(selector).every(([key, value]) => labels[key] === value)
}

function isMeantFor(
  { name, labels = {}, selector = {} }: ServiceRow,
  { podLabels = {}, ...workload }: WorkloadRow,
): boolean {
  if (name === workload.name) return true
  const pairs = Object.entries(selector)
  // It picks a role among these pods, such as a database's replicas, and may rightly find none.
  const narrows =
    pairs.some(([key]) => key in podLabels) && pairs.every(([key, value]) => (podLabels[key] ?? value) === value)
  return !narrows && NAME_LABELS.some((key) => labels[key] !== undefined && labels[key] === podLabels[key])
}

/**
 * Of one namespace: the Services that select no workload's pods, each with the running workload that its name or labels
 * say it is for. Pods can gain labels of their own, so the caller must still check that it selects none of those.
 */
export function findStrayServices(services: ServiceRow[], workloads: WorkloadRow[]): [ServiceRow, WorkloadRow][] {
  const named = new Map(workloads.map((workload) => [workload.name, workload]))
  const isServedBy = (service: ServiceRow, workload?: WorkloadRow): boolean =>
    selectsLabels(service, workload?.podLabels)
  return services
    .filter(
      (service) => !isServedBy(service, named.get(service.name)) && !workloads.some((one) => isServedBy(service, one)),
    )
    .flatMap((service) =>
      workloads
        .filter((workload) => workload.ready > 0 && isMeantFor(service, workload))
        .map((workload): [ServiceRow, WorkloadRow] => [service, workload]),
    )
}

export function emptyService({ name, selector }: ServiceRow, workload: WorkloadRow): Symptom {
  return {
    cause: 'empty-service',
    headline: `Service ${name} selects no pod, so its requests go nowhere.`,
    evidence: [
      `It selects ${formatSelector({ matchLabels: selector })}.`,
      `The pods of ${workload.kind} ${workload.name} have ${formatSelector({ matchLabels: workload.podLabels })}.`,
    ],
    next: 'Make the Service’s selector match the pods’ labels.',
  }
}
