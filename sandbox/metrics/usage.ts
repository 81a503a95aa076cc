import { findCondition } from '@/lib/core/model/objects'
import { parseQuantity } from '@/lib/core/model/quantity'
import { workloadOf } from '@/sandbox/dial-board'
import type { PodRun, Runs } from '@/sandbox/kubelet/pod-run'

/** A pod's load while its workload has no dial. */
const IDLE_LOAD = 10
const WITHOUT_REQUEST = { cpu: 0.1, memory: 64 * 2 ** 20 }

export interface Sample {
  run: PodRun
  /** This pod's share of its workload's load. */
  load: number
}

export interface Usage {
  cpu: number
  memory: number
}

/** A sample for each running pod. A workload's load is shared equally among its ready pods. */
export function sample(runs: Runs, namespace?: string): Sample[] {
  const running = [...runs.values()].filter(
    ({ pod, state }) =>
      (!namespace || pod.metadata.namespace === namespace) &&
      state.containers.some(({ role, status }) => role === 'main' && status.state?.running),
  )
  const serving = new Map<string, number>()
  const workloadKey = (run: PodRun): string => JSON.stringify(workloadOf(run.pod))
  for (const key of running.filter(serves).map(workloadKey)) serving.set(key, (serving.get(key) ?? 0) + 1)
  return running.map((run) => {
    const { load } = run.dials
    if (load === undefined) return { run, load: IDLE_LOAD }
    return { run, load: serves(run) ? load / serving.get(workloadKey(run))! : 0 }
  })
}

/** Each container uses `load` percent of its CPU request, and half of its memory request. */
export function usageOf({ run, load }: Sample): (Usage & { name: string })[] {
  return run.state.containers
    .filter(({ role, status }) => role !== 'init' && status.state?.running)
    .map(({ spec: { name, resources } }) => ({
      name,
      cpu: ((parseQuantity(resources?.requests?.cpu) ?? WITHOUT_REQUEST.cpu) * load) / 100,
      memory: (parseQuantity(resources?.requests?.memory) ?? WITHOUT_REQUEST.memory) / 2,
    }))
}

function serves({ pod }: PodRun): boolean {
  return !pod.metadata.deletionTimestamp && findCondition(pod, 'Ready')?.status === 'True'
}
