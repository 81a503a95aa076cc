import type { V1CronJob, V1Job } from '@kubernetes/client-node'
import { isKind, type Kind } from './kinds'
import type { KubeObject, Model, ObjectRef, Workload } from './objects'

export type CronJob = Model<V1CronJob>
export type Job = Model<V1Job>

/** One key, such as `setWeight` or `analysis`. */
export interface RolloutStep extends Record<string, unknown> {
  setWeight?: number
  pause?: { duration?: number | string }
}

/** What a Rollout has beyond a Deployment. */
export type Rollout = KubeObject<
  Pick<NonNullable<Workload['spec']>, 'replicas' | 'paused'> & {
    workloadRef?: { apiVersion?: string; kind?: string; name?: string }
    strategy?: {
      canary?: { steps?: RolloutStep[]; trafficRouting?: { maxTrafficWeight?: number } }
      blueGreen?: object
    }
  },
  {
    phase?: string
    message?: string
    observedGeneration?: string
    workloadObservedGeneration?: string
    replicas?: number
    readyReplicas?: number
    updatedReplicas?: number
    currentPodHash?: string
    stableRS?: string
    currentStepIndex?: number
    pauseConditions?: { reason: string }[]
    controllerPause?: boolean
    abort?: boolean
    canary?: { weights?: { canary?: { weight?: number } }; currentStepAnalysisRunStatus?: { status?: string } }
  }
>

export type Canary = KubeObject<
  {
    targetRef?: { kind?: string; name?: string }
    autoscalerRef?: {
      kind?: string
      name: string
      primaryScalerReplicas?: { minReplicas?: number; maxReplicas?: number }
    }
  },
  { phase?: string; canaryWeight?: number }
>

export const CRON_JOB: Kind<CronJob> = { group: 'batch', kind: 'CronJob' }
export const JOB: Kind<Job> = { group: 'batch', kind: 'Job' }
/** Read as a workload, which it is to most features. */
export const ROLLOUT: Kind<Workload> = { group: 'argoproj.io', kind: 'Rollout' }
export const CANARY: Kind<Canary> = { group: 'flagger.app', kind: 'Canary' }

/** Flagger names its copy of a workload or an autoscaler so. */
export const PRIMARY = '-primary'

export function isBatch(object: Pick<ObjectRef, 'apiVersion' | 'kind'>): boolean {
  return isKind(object, CRON_JOB, JOB)
}

/** Whether Argo Rollouts or Flagger may release it, as far as its name tells. */
export function mayRollOut(app: ObjectRef): boolean {
  return isKind(app, ROLLOUT) || app.name.endsWith(PRIMARY)
}

/** The name of the Canary that made this primary workload or autoscaler. */
export function canaryName({ metadata }: KubeObject): string | undefined {
  if (!metadata.name.endsWith(PRIMARY)) return undefined
  return metadata.ownerReferences?.find((owner) => isKind(owner, CANARY))?.name
}
