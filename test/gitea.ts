// A real Gitea on loopback, with one user, `ops`.
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { userInfo } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { cached } from '@/lib/engine/programs/locate'
import { freePorts } from '@/sandbox/control-plane/ports'
import { eventually } from './cluster'

const run = promisify(execFile)

/** With `front`, the https address that a proxy gives it, it also serves ssh. */
export async function startGitea(dir: string, front?: string) {
  const program = join(await cached({ name: 'gitea', version: '1.25.5' }, ['gitea'], console.log), 'gitea')
  const [port, sshPort] = await freePorts(2)
  const url = `http://127.0.0.1:${port}`
  const settings = `RUN_USER = ${userInfo().username}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${front ?? url}/
DISABLE_SSH = ${!front}
START_SSH_SERVER = true
BUILTIN_SSH_SERVER_USER = git
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = ${sshPort}
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[repository]
ENABLE_PUSH_CREATE_USER = true
DEFAULT_PUSH_CREATE_PRIVATE = false
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = error
`
  writeFileSync(join(dir, 'app.ini'), settings)
  const place = ['--work-path', dir, '--config', join(dir, 'app.ini')]
  const server = spawn(program, [...place, 'web'], { stdio: 'ignore' })
  const stop = async () => void (server.kill('SIGKILL') && (await once(server, 'exit')))
  process.once('exit', () => server.kill('SIGKILL'))
  await eventually(async () => (await fetch(`${url}/api/healthz`)).ok)
  const account = [
    '--username',
    'ops',
    '--email',
    'ops@example.com',
    '--random-password',
    '--must-change-password=false',
  ]
  const { stdout } = await run(program, [
    ...place,
    'admin',
    'user',
    'create',
    ...account,
    '--access-token',
    '--access-token-scopes',
    'all',
  ])
  const token = /\b[\da-f]{40}\b/.exec(stdout)![0]
  const tokenFile = join(dir, 'token')
  writeFileSync(tokenFile, token)

  async function api(method: string, path: string, body?: object) {
    const headers = { authorization: `token ${token}`, 'content-type': 'application/json' }
    const response = await fetch(`${url}/api/v1/${path}`, {
      method,
      headers,
      body: body && JSON.stringify(body),
    })
    const text = await response.text()
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`)
    return text && JSON.parse(text)
  }
  const call = (method: string, path: string, body?: object) => api(method, `repos/ops/${path}`, body)

  return {
    port,
    sshPort,
    entry: { url: `${url}/ops/`, forge: 'gitea', mode: 'pull-request', tokenFile } as const,
    /** To push to, which also creates the repository. */
    remote: (name: string) => `http://ops:${token}@127.0.0.1:${port}/ops/${name}.git`,
    api,
    call,
    /** Gitea notes a first push from a queue, and until then answers 404 about pull requests. */
    created: (name: string) => eventually(async () => !(await call('GET', name)).empty),
    /** Gitea refuses until it has checked for conflicts. */
    merge: (name: string, number: number, how = 'merge') =>
      eventually(() => call('POST', `${name}/pulls/${number}/merge`, { Do: how })),
    stop,
  }
}
