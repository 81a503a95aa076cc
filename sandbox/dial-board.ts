import type { V1ConfigMap } from '@kubernetes/client-node'
import { dialKey, DIALS_CONFIG_MAP, type WorkloadDials, workloadDialsSchema } from '@/lib/core/features/sandbox/dials'
import type { Model, Pod } from '@/lib/core/model/objects'
import type { Api } from './kube/api'
import { Mirror } from './kube/mirror'
import { CONFIG_MAP } from './kube/types'

/** On a workload whose template a fault dial has broken: the fault's name. */
export const FAULT_ANNOTATION = 'sandbox.trimtab.dev/fault'

export interface Dialled {
  kind: string
  namespace: string
  name: string
}

/** The dials of every namespace, as they stand. */
export class DialBoard {
  readonly maps: Mirror<Model<V1ConfigMap>>

  constructor(world: { api: Api; signal: AbortSignal }) {
    this.maps = new Mirror(world, CONFIG_MAP, { fieldSelector: `metadata.name=${DIALS_CONFIG_MAP}` })
  }

  /** A value that is not valid counts as no dials. */
  of(workload: Dialled): WorkloadDials {
    const value = this.maps.get(`${workload.namespace}/${DIALS_CONFIG_MAP}`)?.data?.[dialKey(workload)]
    try {
      return value ? workloadDialsSchema.parse(JSON.parse(value)) : {}
    } catch {
      return {}
    }
  }

  /** The workloads that have dials in a namespace. Their kinds are in lower case. */
  in(namespace: string): Dialled[] {
    return Object.keys(this.maps.get(`${namespace}/${DIALS_CONFIG_MAP}`)?.data ?? {})
      .filter((key) => key.includes('.'))
      .map((key) => ({ namespace, kind: key.slice(0, key.indexOf('.')), name: key.slice(key.indexOf('.') + 1) }))
  }

  onChange(listener: (namespace: string) => void): void {
    this.maps.onChange((now, before) => listener((now ?? before)!.metadata.namespace!))
  }
}

/** The workload whose dials a pod follows. A pod without an owner has its own. */
export function workloadOf({ metadata }: Pod): Dialled {
  const { kind, name } = metadata.ownerReferences?.[0] ?? { kind: 'Pod', name: metadata.name }
  const namespace = metadata.namespace!
  const hash = metadata.labels?.['pod-template-hash']
  const rolloutHash = metadata.labels?.['rollouts-pod-template-hash']
  if (kind === 'ReplicaSet' && rolloutHash)
    return { kind: 'Rollout', namespace, name: name.slice(0, -rolloutHash.length - 1) }
  if (kind === 'ReplicaSet' && hash) return { kind: 'Deployment', namespace, name: name.slice(0, -hash.length - 1) }
  const cronJob = kind === 'Job' && /^(.+)-(?:\d{8}|manual-\d+)$/.exec(name)?.[1]
  return cronJob ? { kind: 'CronJob', namespace, name: cronJob } : { kind, namespace, name }
}
