import { z } from 'zod'
import type { PullRequest } from '@/lib/core/model/delivery'
import { valueAt } from '@/lib/core/model/pointer'
import { errorMessage, Problem } from '@/lib/core/model/problem'
import { parseRepository, repositoryPath } from '@/lib/core/model/repository'
import { readSecret } from '@/lib/engine/runtime/config'
import { singleton } from '@/lib/engine/runtime/singleton'
import type { Repository } from '@/lib/engine/writers/git/checkout'

export interface Pull extends PullRequest {
  state: 'open' | 'merged' | 'closed'
  /** Its branch, and that branch's commit. */
  head: string
  headCommit?: string
  /** What the target branch got, however it was merged. */
  mergeCommit?: string
}

export interface Proposal {
  head: string
  base: string
  title: string
  body: string
}

export interface Forge {
  open(proposal: Proposal): Promise<Pull>
  /** The pull request of a branch, in any state. */
  find(head: string): Promise<Pull | undefined>
  get(number: number): Promise<Pull>
  close(number: number): Promise<void>
}

/** How one forge spells the same four calls. */
interface Dialect {
  api(site: URL): string
  pulls(project: string): string
  authorization(token: string): string
  toBody(proposal: Proposal): object
  search(head: string, project: string): Record<string, string>
  closing: [method: string, body: object]
  pull: z.ZodType<Pull>
}

const link = z.url({ protocol: /^https?$/ })
const commit = z
  .string()
  .nullish()
  .transform((id) => (/^[\da-f]{40,64}$/.test(id ?? '') ? id! : undefined))

/** Gitea follows GitHub here. An open pull request's `merge_commit_sha` is only a trial. */
const hubPull = z
  .object({
    number: z.number(),
    html_url: link,
    state: z.string(),
    merged_at: z.string().nullish(),
    merge_commit_sha: commit,
    head: z.object({ ref: z.string(), sha: commit }),
  })
  .transform(({ number, html_url: url, state, merged_at: merged, merge_commit_sha: id, head }): Pull => ({
    number,
    url,
    state: merged ? 'merged' : state === 'closed' ? 'closed' : 'open',
    head: head.ref,
    headCommit: head.sha,
    mergeCommit: merged ? id : undefined,
  }))

const labPull = z
  .object({
    iid: z.number(),
    web_url: link,
    state: z.string(),
    source_branch: z.string(),
    sha: commit,
    merge_commit_sha: commit,
    squash_commit_sha: commit,
  })
  .transform((request): Pull => ({
    number: request.iid,
    url: request.web_url,
    // `locked` is the moment of merging.
    state: request.state === 'merged' || request.state === 'closed' ? request.state : 'open',
    head: request.source_branch,
    headCommit: request.sha,
    mergeCommit: request.merge_commit_sha ?? request.squash_commit_sha ?? request.sha,
  }))

const HUB = {
  // A forge may be served below a path.
  pulls: (project: string): string => `/repos/${project.split('/').slice(-2).join('/')}/pulls`,
  toBody: (proposal: Proposal): object => proposal,
  closing: ['PATCH', { state: 'closed' }] satisfies Dialect['closing'],
  pull: hubPull,
}

const DIALECTS: Record<'github' | 'gitlab' | 'gitea', Dialect> = {
  github: {
    ...HUB,
    api: ({ hostname, origin }) => (hostname === 'github.com' ? 'https://api.github.com' : `${origin}/api/v3`),
    authorization: (token) => `Bearer ${token}`,
    search: (head, project) => ({ state: 'all', head: `${project.split('/')[0]}:${head}` }),
  },
  gitea: {
    ...HUB,
    api: ({ origin, pathname }) => `${origin}${pathname.split('/').slice(0, -2).join('/')}/api/v1`,
    authorization: (token) => `token ${token}`,
    search: () => ({ state: 'all', limit: '50' }),
  },
  gitlab: {
    api: ({ origin }) => `${origin}/api/v4`,
    pulls: (project) => `/projects/${encodeURIComponent(project)}/merge_requests`,
    authorization: (token) => `Bearer ${token}`,
    toBody: ({ head, base, title, body }) => ({
      source_branch: head,
      target_branch: base,
      title,
      description: body,
      remove_source_branch: true,
    }),
    search: (head) => ({ source_branch: head }),
    closing: ['PUT', { state_event: 'close' }],
    pull: labPull,
  },
}

const MAX_PAGES = 40
/** By API: until when it has asked to be left alone. */
const pauses = singleton('forge-pauses', () => new Map<string, number>())

function readPause({ status, headers }: Response): number | undefined {
  const spent = headers.get('x-ratelimit-remaining') === '0'
  const seconds = Number(headers.get('retry-after'))
  if (status !== 429 && !(status === 403 && (spent || seconds))) return undefined
  const reset = Number(headers.get('x-ratelimit-reset') ?? headers.get('ratelimit-reset')) * 1000
  return seconds ? Date.now() + seconds * 1000 : Math.max(reset, Date.now() + 60_000)
}

/** GitHub gives the cause under `errors`. GitLab's `message` may be a list or a map, and its `error` stands in for it. */
function readRefusal(reply: unknown): string {
  const texts = (value: unknown): string[] =>
    typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(texts)
  const parts = ['/message', '/errors/0/message', '/error'].flatMap((path) => texts(valueAt(reply, path)))
  return parts.join(': ').replace(/\.$/, '').slice(0, 300)
}

export function openForge({ entry, url }: Repository): Forge {
  if (!entry.forge) throw new Problem(409, 'no-forge', `${url} has no forge in Trimtab's configuration.`)
  const dialect = DIALECTS[entry.forge]
  const address = parseRepository(url)!
  const project = repositoryPath(address).slice(1)
  const origin = address.protocol.startsWith('http') ? address.origin : `https://${address.hostname}`
  const api = (entry.api ?? dialect.api(new URL(`${origin}/${project}`))).replace(/\/+$/, '')
  const name = new URL(api).host

  async function call(method: string, path: string, body?: object): Promise<{ reply: unknown; more: boolean }> {
    const limited = (): Problem =>
      new Problem(503, 'forge-limited', `${name} limits requests until ${new Date(pauses.get(api)!).toISOString()}.`)
    if (Date.now() < (pauses.get(api) ?? 0)) throw limited()
    const token = readSecret(entry, 'token')
    const response = await fetch(api + dialect.pulls(project) + path, {
      method,
      headers: {
        accept: 'application/json',
        'content-type': 'application/json',
        'user-agent': 'trimtab',
        ...(token && { authorization: dialect.authorization(token) }),
      },
      body: body && JSON.stringify(body),
      redirect: 'manual',
      signal: AbortSignal.timeout(30_000),
    }).catch((cause: unknown) => {
      throw new Problem(503, 'forge-unreachable', `${name} did not answer: ${errorMessage(cause)}.`, { cause })
    })
    const reply: unknown = await response.json().catch(() => undefined)
    if (response.ok) return { reply, more: /rel="next"/.test(response.headers.get('link') ?? '') }
    const pause = readPause(response)
    if (pause) throw (pauses.set(api, pause), limited())
    const said = readRefusal(reply) || response.statusText
    const advice = [401, 403, 404].includes(response.status) ? ` Check the token and "api" of ${entry.url}.` : ''
    const message = `${name} answered ${response.status} for ${project}: ${said}.${advice}`
    throw new Problem(response.status >= 500 ? 503 : 409, 'forge-refused', message)
  }

  function read<T>(schema: z.ZodType<T>, { reply }: { reply: unknown }): T {
    const { data } = schema.safeParse(reply)
    if (!data) throw new Problem(503, 'forge-refused', `${name} did not answer as ${entry.forge} does. Check "api".`)
    return data
  }

  return {
    open: async (proposal) => read(dialect.pull, await call('POST', '', dialect.toBody(proposal))),
    get: async (number) => read(dialect.pull, await call('GET', `/${number}`)),
    close: async (number) => void (await call(dialect.closing[0], `/${number}`, dialect.closing[1])),
    async find(head) {
      for (let page = 1; page <= MAX_PAGES; page++) {
        const answer = await call(
          'GET',
          `?${new URLSearchParams({ ...dialect.search(head, project), page: String(page) })}`,
        )
        const found = read(z.array(dialect.pull), answer).find((pull) => pull.head === head)
        if (found || !answer.more) return found
      }
    },
  }
}
