import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { matchRepository } from '@/lib/core/model/repository'
import { runProgram } from '@/lib/engine/programs/run'
import { scratchFolder } from '@/test/caller'
import { application, CHART, commitFiles, planEdits, WEB } from '@/test/git-sources'
import { helm, inProd, outcome, prod, scale, SERVICE, setUp, umbrella } from '@/test/source-edits'

async function serve(handle) {
  const server = createServer(handle)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return `http://127.0.0.1:${(server.address() as any).port}`
}

test('ssh and https are one repository, dialled as configured', () => {
  const entries = [{ url: 'https://git.example.com/ops/' }]
  expect(matchRepository(entries, 'git@Git.example.com:ops/apps.git')?.url).toBe('https://git.example.com/ops/apps.git')
  for (const url of ['https://git.example.com/ops/../b', 'https://git.example.com/ops2/a'])
    expect(matchRepository(entries, url)).toBeUndefined()
})

test('git is read over http with its token, by any spelling, and follows no redirect with it', async () => {
  const cwd = new URL(commitFiles(scratchFolder(), { 'prod/web.yaml': WEB })).pathname
  const asked: string[] = []
  const host = await serve(async (request, response) => {
    const { url, headers, method } = request
    asked.push(url)
    if (url.includes('moved')) return response.writeHead(302, { location: url.replace('moved', 'apps') }).end()
    if (headers.authorization !== `Basic ${btoa('trimtab:open')}`) return response.writeHead(401).end()
    const isListing = method === 'GET'
    const args = ['upload-pack', '--stateless-rpc', ...(isListing ? ['--advertise-refs'] : []), cwd]
    const env = { ...process.env, GIT_PROTOCOL: headers['git-protocol'] }
    response.setHeader('content-type', `application/x-git-upload-pack-${isListing ? 'advertisement' : 'result'}`)
    response.end(execFileSync('git', args, { input: await buffer(request), env }))
  })
  async function plan(name, token) {
    writeFileSync(`${cwd}/token`, token)
    const web = inProd(WEB)
    const app = application('shop', { source: { repoURL: `git@127.0.0.1:ops/${name}.git`, ...prod } }, [web])
    const config = { git: [{ url: `${host}/ops/`, tokenFile: `${cwd}/token` }], charts: [] }
    return outcome(await planEdits([app], [scale(web)], { config }))[0]
  }
  expect(await plan('moved', 'open')).toMatch(/^git-failed.*302/)
  expect(asked).toHaveLength(1)
  expect(await plan('apps', 'wrong')).toMatch(/^git-failed.*token/)
  expect(await plan('apps', 'open\n')).toBe('prod/web.yaml')
})

test('a pinned commit is read, and not changed', async () => {
  const { app, web, repoURL } = setUp({ 'prod/web.yaml': WEB }, prod)
  app.spec.source.targetRevision = String(execFileSync('git', ['ls-remote', repoURL, 'HEAD'])).slice(0, 40)
  expect((await planEdits([app], [scale(web)])).routes).toMatchObject([{ reason: { code: 'pinned' } }])
})

test('a chart repository serves a chart with $ref values, and a dependency, if it is configured', async () => {
  const cwd = new URL(commitFiles(scratchFolder(), CHART)).pathname
  await runProgram('helm', ['package', 'chart'], { cwd, env: { HOME: cwd } })
  await runProgram('helm', ['repo', 'index', '.'], { cwd, env: { HOME: cwd } })
  const asked: unknown[] = []
  const url = await serve(({ url: path, headers }, response) => {
    asked.push(headers.authorization)
    response.end(readFileSync(cwd + path))
  })
  writeFileSync(`${cwd}/password`, 'open')
  const config = { git: [{ url: 'file:///' }], charts: [{ url, username: 'me', passwordFile: `${cwd}/password` }] }
  const {
    repoURL,
    web,
    app: parent,
  } = setUp({ ...umbrella(url), 'prod.yaml': 'size: 1\n', 'more/a.yaml': SERVICE }, helm)
  const sources = [
    { repoURL: url, chart: 'web', targetRevision: '1.0.0', helm: { valueFiles: ['$values/prod.yaml'] } },
    { repoURL, ref: 'values' },
    { repoURL, path: 'more' },
  ]
  const app = application('shop', { sources }, [web])
  expect((await planEdits([app], [scale(web)])).routes).toMatchObject([{ reason: { code: 'unconfigured-repository' } }])
  expect(asked).toEqual([])
  expect(outcome(await planEdits([app], [scale(web)], { config }))).toEqual(['prod.yaml', '-size: 1', '+size: 3'])
  expect(outcome(await planEdits([parent], [scale(web)], { config }))).toEqual([
    'chart/prod.yaml',
    '+front:',
    '+  size: 3',
  ])
  expect(new Set(asked)).toEqual(new Set([`Basic ${btoa('me:open')}`]))
})
