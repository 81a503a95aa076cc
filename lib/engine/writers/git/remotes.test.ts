// The ways that real repositories are reached: https with a private authority, ssh, and an OCI registry.
import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { pipeline } from 'node:stream'
import { createServer } from 'node:tls'
import { promisify } from 'node:util'
import { afterAll, afterEach, expect, test, vi } from 'vitest'
import which from 'which'
import { parse } from 'yaml'
import { runProgram } from '@/lib/engine/programs/run'
import { openForge } from '@/lib/engine/writers/forges/forge'
import { selfSigned } from '@/sandbox/control-plane/credentials'
import { scratchFolder } from '@/test/caller'
import { application, CHART, commitFiles, planEdits, WEB } from '@/test/git-sources'
import { startGitea } from '@/test/gitea'
import { makeCommit, pushCommit } from './commits'

const run = promisify(execFile)
const dir = scratchFolder()
const authority = join(dir, 'ca.crt')
const pair = await selfSigned('localhost')
writeFileSync(authority, pair.cert)
const front = createServer(pair, (socket) => pipeline(socket, connect(gitea.port, '127.0.0.1'), socket, () => {}))
await once(front.listen(0, '127.0.0.1'), 'listening')
const host = `127.0.0.1:${(front.address() as any).port}`
const gitea = await startGitea(scratchFolder(), `https://${host}`)
const { tokenFile } = gitea.entry
afterEach(() => void vi.unstubAllEnvs())
afterAll(() => (front.close(), gitea.stop()))

async function plan(source: object, config: object) {
  const web = parse(WEB)
  const steps = [{ verb: 'patch', object: web, edits: { '/spec/replicas': 3 } }]
  return planEdits([application('shop', source, [web])], steps, { config: { git: [], charts: [], ...config } })
}
const refusal = async (planning: Promise<any>) => (await planning).routes[0].reason.message

async function publish(name: string) {
  const cwd = new URL(commitFiles(scratchFolder(), { 'prod/web.yaml': WEB })).pathname
  await run('git', ['push', '-q', gitea.remote(name), 'main'], { cwd })
  await gitea.created(name)
}

/** Pushes the planned commit, and returns the file as Gitea then has it. */
async function push(name: string, { commits: [commit] }: any) {
  const id = await makeCommit(commit, { user: 'ops', message: 'Scale\n' })
  expect(await pushCommit(commit.repository, id, 'main', commit.base)).toBe(true)
  return atob((await gitea.call('GET', `${name}/contents/prod/web.yaml`)).content)
}

test('over https, an unknown authority is named, and a trusted one lets the edit through', async () => {
  await publish('tls')
  const entry = { url: `https://${host}/ops/`, forge: 'gitea', mode: 'push', tokenFile } as const
  const scale = () => plan({ source: { repoURL: 'git@127.0.0.1:ops/tls.git', path: 'prod' } }, { git: [entry] })
  expect(await refusal(scale())).toMatch(/certificate/)
  await expect(openForge({ entry, url: `${entry.url}tls.git` }).get(1)).rejects.toThrow(/certificate/)
  vi.stubEnv('GIT_SSL_CAINFO', authority)
  expect(await push('tls', await scale())).toBe(WEB.replace('1 #', '3 #'))
})

test.skipIf(!which.sync('ssh', { nothrow: true }))(
  'over ssh, an unknown host or key is named, and known ones let the edit through',
  async () => {
    await publish('keys')
    const [key, hosts] = [join(dir, 'key'), join(dir, 'known_hosts')]
    await run('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key])
    vi.stubEnv('GIT_SSH_COMMAND', `ssh -F none -i ${key} -o IdentitiesOnly=yes -o UserKnownHostsFile=${hosts}`)
    const git = [{ url: `ssh://git@127.0.0.1:${gitea.sshPort}/ops/`, mode: 'push' }]
    const scale = () => plan({ source: { repoURL: `https://${host}/ops/keys`, path: 'prod' } }, { git })
    expect(await refusal(scale())).toMatch(/Host key verification failed/)
    writeFileSync(hosts, (await run('ssh-keyscan', ['-p', String(gitea.sshPort), '127.0.0.1'])).stdout)
    expect(await refusal(scale())).toMatch(/Permission denied \(publickey\)/)
    await gitea.api('POST', 'user/keys', { title: 'trimtab', key: readFileSync(`${key}.pub`, 'utf8') })
    expect(await push('keys', await scale())).toBe(WEB.replace('1 #', '3 #'))
  },
)

test('a chart comes from an OCI registry with its password', async () => {
  const repoURL = commitFiles(scratchFolder(), { ...CHART, 'prod.yaml': 'size: 1\n' })
  const cwd = new URL(repoURL).pathname
  await gitea.api('POST', 'orgs', { username: 'charts', visibility: 'private' })
  const password = readFileSync(tokenFile, 'utf8')
  for (const args of [
    ['package', 'chart'],
    ['push', 'web-1.0.0.tgz', `oci://${host}/charts`, '--username=ops', `--password=${password}`],
  ]) {
    const pushed = await runProgram('helm', args, { cwd, env: { HOME: cwd, SSL_CERT_FILE: authority } })
    expect(pushed.ok, pushed.stderr).toBe(true)
  }
  const helm = { valueFiles: ['$values/prod.yaml'] }
  const sources = [
    { repoURL: `${host}/charts`, chart: 'web', targetRevision: '1.0.0', helm },
    { repoURL, ref: 'values' },
  ]
  const scale = (account = {}) =>
    plan({ sources }, { git: [{ url: 'file:///' }], charts: [{ url: `oci://${host}/charts/`, ...account }] })
  const account = { username: 'ops', passwordFile: tokenFile }
  expect(await refusal(scale(account))).toMatch(/certificate/)
  vi.stubEnv('SSL_CERT_FILE', authority)
  expect(await refusal(scale())).toMatch(/unauthorized/i)
  expect((await scale(account)).commits).toMatchObject([{ files: [{ path: 'prod.yaml', content: 'size: 3\n' }] }])
})
