import { randomBytes } from 'node:crypto'
import type { KubeObject } from '@/lib/core/model/objects'
import type { Api, Manifest } from './api'

export interface Happening {
  type: 'Normal' | 'Warning'
  reason: string
  message: string
  fieldPath?: string
}

export type Recorder = (happening: Happening) => void

/** Now, to the second, as Kubernetes writes times. */
export function timestamp(): string {
  return new Date().toISOString().replace(/\.\d+/, '')
}

/** Writes events about one object in order, and counts repeats on one Event as client-go does. */
export function recorder(api: Api, object: KubeObject, source: { component: string; host?: string }): Recorder {
  const { apiVersion, kind, metadata } = object
  const { name, namespace, uid } = metadata
  const seen = new Map<string, Manifest & { count: number }>()
  let last: Promise<unknown> = Promise.resolve()

  async function write({ fieldPath, ...happening }: Happening, time: string): Promise<unknown> {
    const key = `${fieldPath} ${happening.reason} ${happening.message}`
    const earlier = seen.get(key)
    if (earlier) return api.patch(earlier, { count: ++earlier.count, lastTimestamp: time })
    const event = {
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { namespace, name: `${name.slice(0, 230)}.${randomBytes(8).toString('hex')}` },
      involvedObject: { apiVersion, kind, namespace, name, uid, fieldPath },
      ...happening,
      source,
      firstTimestamp: time,
      lastTimestamp: time,
      count: 1,
    }
    seen.set(key, event)
    return api.create(event)
  }

  return (happening) => {
    const time = timestamp()
    // Events are best effort: a namespace that is being deleted refuses them.
    last = last.then(() => write(happening, time)).catch(() => {})
  }
}
