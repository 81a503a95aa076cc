import { createInterface } from 'node:readline'
import { addAbortSignal } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import type { KubeObject } from '@/lib/core/model/objects'
import type { Api, Type } from './api'

/** `now` is absent for a deletion, `before` for a creation. */
export type Listener<T> = (now: T | undefined, before: T | undefined) => void

export function keyOf({ metadata }: { metadata: { name: string; namespace?: string } }): string {
  return `${metadata.namespace ?? ''}/${metadata.name}`
}

/** A copy of the objects of one type, kept current by a watch until the signal aborts. */
export class Mirror<T extends KubeObject> {
  private readonly objects = new Map<string, T>()
  private readonly listeners: Listener<T>[] = []

  constructor(
    private readonly world: { api: Api; signal: AbortSignal },
    private readonly type: Type,
    private readonly query: Record<string, string> = {},
  ) {
    void this.run()
  }

  get(key: string): T | undefined {
    return this.objects.get(key)
  }

  all(): T[] {
    return [...this.objects.values()]
  }

  onChange(listener: Listener<T>): this {
    this.listeners.push(listener)
    for (const object of this.objects.values()) listener(object, undefined)
    return this
  }

  private async run(): Promise<void> {
    while (!this.world.signal.aborted) {
      // Whatever ended the watch, the cure is a new list.
      await this.listAndWatch().catch(() => sleep(500))
    }
  }

  private async listAndWatch(): Promise<void> {
    const { api, signal } = this.world
    const path = `${await api.collectionPath(this.type)}?${new URLSearchParams(this.query)}`
    const list = await api.request<{ items: T[]; metadata: { resourceVersion: string } }>('GET', path)
    const listed = new Map(list.items.map((item) => [keyOf(item), { ...this.type, ...item }]))
    for (const key of new Set([...this.objects.keys(), ...listed.keys()])) this.store(key, listed.get(key))
    const watch = await api.open('GET', `${path}&watch=true&resourceVersion=${list.metadata.resourceVersion}`)
    for await (const line of createInterface({ input: addAbortSignal(signal, watch) })) {
      const { type, object } = JSON.parse(line) as { type: string; object: T }
      if (type === 'ERROR') throw new Error('The watch expired.')
      this.store(keyOf(object), type === 'DELETED' ? undefined : object)
    }
  }

  private store(key: string, now: T | undefined): void {
    const before = this.objects.get(key)
    if (now?.metadata.resourceVersion === before?.metadata.resourceVersion) return
    delete now?.metadata.managedFields
    if (now) this.objects.set(key, now)
    else this.objects.delete(key)
    for (const listener of this.listeners) listener(now, before)
  }
}
