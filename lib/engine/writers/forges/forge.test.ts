// GitHub and GitLab cannot be run here, so these replies are written from their API references.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { expect, onTestFinished, test, vi } from 'vitest'
import { openForge } from './forge'

const [HEAD, MERGED] = ['a'.repeat(40), 'b'.repeat(40)]
const proposal = { head: 'trimtab/1', base: 'main', title: 'Scale', body: 'Why' }
vi.stubEnv('FORGE_TOKEN', 'key')

async function serve(name: 'github' | 'gitlab', path: string, ...replies: [number, unknown, object?][]) {
  const seen: any[] = []
  const server = createServer(async (request, response) => {
    const text = String(Buffer.concat(await request.toArray()))
    seen.push([`${request.method} ${request.url}`, text && JSON.parse(text), request.headers.authorization])
    const [status, body, headers] = replies.shift()!
    response.writeHead(status, { ...headers }).end(JSON.stringify(body))
  }).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  const url = `http://127.0.0.1:${(server.address() as any).port}/${path}.git`
  return { seen, forge: openForge({ url, entry: { url, forge: name, mode: 'pull-request', tokenEnv: 'FORGE_TOKEN' } }) }
}

const pull = (more = {}) => ({
  number: 7,
  html_url: 'https://git.example.com/7',
  state: 'open',
  merged_at: null,
  merge_commit_sha: MERGED,
  head: { ref: 'trimtab/1', sha: HEAD },
  ...more,
})

test('GitHub: a trial merge is no merge, and a search is paged', async () => {
  const { forge, seen } = await serve(
    'github',
    'ops/apps',
    [201, pull()],
    [200, [pull({ head: { ref: 'other' } })], { link: '<?page=2>; rel="next"' }],
    [200, [pull({ state: 'closed', merged_at: '2026-01-01T00:00:00Z' })]],
  )
  expect(await forge.open(proposal)).toMatchObject({ number: 7, state: 'open', mergeCommit: undefined })
  expect(await forge.find('trimtab/1')).toMatchObject({ state: 'merged', mergeCommit: MERGED })
  expect(seen[0]).toEqual(['POST /api/v3/repos/ops/apps/pulls', proposal, 'Bearer key'])
  expect(seen[2][0]).toBe('GET /api/v3/repos/ops/apps/pulls?state=all&head=ops%3Atrimtab%2F1&page=2')
})

test('GitLab: a project may be in a subgroup, and a squash has its own commit', async () => {
  const request = { iid: 7, web_url: 'https://git.example.com/7', source_branch: 'trimtab/1', sha: HEAD }
  const { forge, seen } = await serve(
    'gitlab',
    'ops/shop/apps',
    [201, { ...request, state: 'opened' }],
    [200, { ...request, state: 'merged', merge_commit_sha: null, squash_commit_sha: MERGED }],
    [200, {}],
  )
  expect(await forge.open(proposal)).toMatchObject({ number: 7, state: 'open' })
  expect(await forge.get(7)).toMatchObject({ state: 'merged', mergeCommit: MERGED })
  await forge.close(7)
  expect(seen[0][1]).toMatchObject({ source_branch: 'trimtab/1', target_branch: 'main', description: 'Why' })
  expect(seen[2]).toEqual([
    'PUT /api/v4/projects/ops%2Fshop%2Fapps/merge_requests/7',
    { state_event: 'close' },
    'Bearer key',
  ])
})

test.for([
  [
    'github',
    422,
    { message: 'Validation Failed', errors: [{ message: 'No commits' }] },
    'Validation Failed: No commits',
  ],
  ['github', 404, { message: 'Not Found' }, 'Check the token'],
  ['gitlab', 400, { message: { title: ['is too long'] } }, 'is too long'],
  ['gitlab', 403, { error: 'insufficient_scope' }, 'insufficient_scope'],
] as const)('%s says why it answered %i', async ([name, status, body, said]) => {
  const { forge } = await serve(name, 'ops/apps', [status, body])
  await expect(forge.open(proposal)).rejects.toThrow(said)
})

test.for([
  ['github', 403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '4102444800' }],
  ['gitlab', 429, { 'retry-after': '600' }],
] as const)('%s is left alone once it limits requests', async ([name, status, headers]) => {
  const { forge, seen } = await serve(name, 'ops/apps', [status, {}, headers])
  for (const number of [1, 2]) await expect(forge.get(number)).rejects.toMatchObject({ code: 'forge-limited' })
  expect(seen).toHaveLength(1)
})
