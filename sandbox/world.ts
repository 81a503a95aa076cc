import type { KubeObject } from '@/lib/core/model/objects'
import type { DialBoard } from './dial-board'
import type { Api } from './kube/api'

export type Pace = 'real' | 'fast'

/** What every stand-in works with. The signal aborts when this control plane stops. */
export interface World {
  api: Api
  signal: AbortSignal
  version: string
  pace: Pace
  dials: DialBoard
  /** The certificate that the stand-ins serve, and that the API server shows them. */
  tls: { cert: string; key: string }
}

const FAST_FORWARD = 15

/** How long something that takes `ms` at the real pace takes in this world. */
export function paced({ pace }: World, ms: number): number {
  return pace === 'fast' ? ms / FAST_FORWARD : ms
}

/** The kubelet, the load balancer and the router leave an object with this annotation alone. */
export function isFrozen({ metadata }: KubeObject): boolean {
  return metadata.annotations?.['sandbox.trimtab.dev/frozen'] !== undefined
}
