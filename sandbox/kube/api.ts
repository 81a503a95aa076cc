import type { IncomingMessage } from 'node:http'
import { Agent, request } from 'node:https'
import { text } from 'node:stream/consumers'
import type { KubeObject } from '@/lib/core/model/objects'

export interface Connection {
  server: string
  /** As PEM. */
  ca: string
  token: string
}

export interface Type {
  apiVersion: string
  kind: string
}

/** An object, or enough to find one. */
export type Locator = Type & ({ metadata: { name: string; namespace?: string } } | { name: string; namespace?: string })

/** Any object, written out as a literal. */
export type Manifest = KubeObject & Record<string, unknown>

export interface PatchOptions {
  subresource?: string
  type?: 'merge' | 'strategic-merge' | 'json'
}

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message)
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof ApiError && statuses.includes(error.status)
}

/** For `.catch`: turns these HTTP statuses into undefined. */
export function ignoring(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasStatus(error, ...statuses)) throw error
  }
}

interface Served {
  name: string
  kind: string
  namespaced: boolean
}

/** The stand-ins' and the tests' own client, apart from the portal's so that it can judge it. */
export class Api {
  private readonly agent: Agent
  private readonly served = new Map<string, Served>()

  constructor(
    readonly connection: Connection,
    private readonly manager = 'sandbox',
  ) {
    this.agent = new Agent({ keepAlive: true, ca: connection.ca })
  }

  /** The body of a successful reply, unread. */
  async open(method: string, path: string, body?: unknown, contentType = 'application/json'): Promise<IncomingMessage> {
    const { server, token } = this.connection
    const payload = body === undefined ? '' : JSON.stringify(body)
    const headers = {
      authorization: `Bearer ${token}`,
      'user-agent': this.manager,
      'content-type': contentType,
      'content-length': Buffer.byteLength(payload),
    }
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request(server + path, { method, headers, agent: this.agent }, resolve)
        .on('error', reject)
        .end(payload)
    })
    if (response.statusCode! < 300) return response
    const reply = await decode<{ message?: string } | string>(response)
    throw new ApiError(response.statusCode!, `${method} ${path}: ${typeof reply === 'string' ? reply : reply.message}`)
  }

  async request<T>(method: string, path: string, body?: unknown, contentType?: string): Promise<T> {
    return decode<T>(await this.open(method, path, body, contentType))
  }

  async collectionPath({ apiVersion, kind }: Type, namespace?: string): Promise<string> {
    const base = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`
    if (!this.served.has(`${base}/${kind}`)) {
      const { resources } = await this.request<{ resources: Served[] }>('GET', base)
      for (const one of resources) if (!one.name.includes('/')) this.served.set(`${base}/${one.kind}`, one)
    }
    const resource = this.served.get(`${base}/${kind}`)
    if (!resource) throw new ApiError(404, `The cluster does not serve ${kind} in ${apiVersion}.`)
    return `${base}${resource.namespaced && namespace ? `/namespaces/${namespace}` : ''}/${resource.name}`
  }

  async path(object: Locator): Promise<string> {
    const { name, namespace } = 'metadata' in object ? object.metadata : object
    return `${await this.collectionPath(object, namespace)}/${encodeURIComponent(name)}`
  }

  async get<T = KubeObject>(object: Locator): Promise<T> {
    return this.request('GET', await this.path(object))
  }

  async find<T = KubeObject>(object: Locator): Promise<T | undefined> {
    return this.get<T>(object).catch(ignoring(404))
  }

  async list<T = KubeObject>(type: Type, namespace?: string, query: Record<string, string> = {}): Promise<T[]> {
    const path = `${await this.collectionPath(type, namespace)}?${new URLSearchParams(query)}`
    const { items } = await this.request<{ items: T[] }>('GET', path)
    return items.map((item) => ({ apiVersion: type.apiVersion, kind: type.kind, ...item }))
  }

  async create<T extends KubeObject>(object: T): Promise<T> {
    return this.request('POST', await this.collectionPath(object, object.metadata.namespace), object)
  }

  async patch<T = KubeObject>(object: Locator, patch: unknown, options: PatchOptions = {}): Promise<T> {
    const path = (await this.path(object)) + (options.subresource ? `/${options.subresource}` : '')
    return this.request('PATCH', path, patch, `application/${options.type ?? 'merge'}-patch+json`)
  }

  async setStatus(object: Locator, status: unknown): Promise<void> {
    await this.patch(object, { status }, { subresource: 'status' })
  }

  /** An object that is already gone is no error. */
  async delete(object: Locator, options: object = { propagationPolicy: 'Background' }): Promise<void> {
    await this.request('DELETE', await this.path(object), options).catch(ignoring(404))
  }

  close(): void {
    this.agent.destroy()
  }
}

async function decode<T>(response: IncomingMessage): Promise<T> {
  const body = await text(response)
  return (response.headers['content-type']?.includes('json') ? JSON.parse(body) : body) as T
}
