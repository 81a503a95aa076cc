import { ApiError } from '@/sandbox/kube/api'
import type { Runs } from '@/sandbox/kubelet/pod-run'
import type { World } from '@/sandbox/world'

export interface MetricsRequest {
  world: World
  runs: Runs
  apiVersion: string
  namespace?: string
  /** The path's segments after the namespace. */
  path: string[]
  selector: string
}

export interface MetricsApi {
  group: string
  /** The preferred one first. */
  versions: string[]
  resources: { name: string; kind: string; namespaced: boolean; verbs: string[] }[]
  answer(request: MetricsRequest): object | Promise<object>
}

export function notFound(what: string): never {
  throw new ApiError(404, `the server could not find ${what}`)
}
