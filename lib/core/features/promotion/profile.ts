import { autoscalingView } from '@/lib/core/features/autoscaling/autoscaling-view'
import type { Spec } from '@/lib/core/features/autoscaling/spec'
import { exposureView } from '@/lib/core/features/exposure/exposure-view'
import { scalingView } from '@/lib/core/features/scaling/scaling-view'
import { type Facts, required } from '@/lib/core/model/facts'
import { kindOf } from '@/lib/core/model/kinds'
import { nameOf, type ObjectRef, type Workload } from '@/lib/core/model/objects'
import type { Target } from '@/lib/core/model/target'

export type Size = Partial<Record<'cpu' | 'memory' | 'cpuLimit' | 'memoryLimit', string>>

/** What an app is compared by with its siblings. */
export interface Profile {
  root: ObjectRef
  components: {
    name: string
    workload: ObjectRef
    /** Absent where it has no count to set. */
    replicas?: number
    /** Absent where it cannot have an autoscaler, or the caller cannot see it. Null without one. */
    policy?: Spec | null
    containers: { name: string; image: string; size: Size }[]
  }[]
  services: { ref: ObjectRef; type: string; ranges: string[]; addresses: string[] }[]
}

export function profileView(facts: Facts, target: Target): Profile {
  const { root, components } = scalingView(facts, target)
  const { autoscalers } = autoscalingView(facts, target)
  return {
    root,
    components: components.map(({ name, workload, desired }) => {
      const live = required(
        facts.get(kindOf(workload), workload.namespace, workload.name),
        nameOf(workload),
      ) as Workload
      const autoscaler = autoscalers.find((one) => nameOf(one.workload) === nameOf(workload))
      const { containers = [], initContainers = [] } = live.spec?.template?.spec ?? {}
      return {
        name,
        workload,
        replicas: workload.kind === 'DaemonSet' ? undefined : desired,
        policy: autoscaler && !autoscaler.unknown ? (autoscaler.spec ?? null) : undefined,
        containers: [...containers, ...initContainers].map(
          ({ name, image = '', resources: { requests, limits } = {} }) => ({
            name,
            image,
            size: { cpu: requests?.cpu, memory: requests?.memory, cpuLimit: limits?.cpu, memoryLimit: limits?.memory },
          }),
        ),
      }
    }),
    services: exposureView(facts, target).services.map(({ ref, type, ranges, entries }) => ({
      ref,
      type,
      ranges: type === 'LoadBalancer' ? ranges : [],
      addresses: entries.flatMap(({ ref: { kind }, rules }) => rules.map(({ address }) => `${kind} ${address}`)),
    })),
  }
}
