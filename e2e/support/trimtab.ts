import { spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

/** TRIMTAB_E2E_COMMAND tests an installed package in place of this checkout's build. */
const COMMAND = process.env.TRIMTAB_E2E_COMMAND || fileURLToPath(new URL('../../bin/trimtab.js', import.meta.url))

export interface LaunchOptions {
  env?: Record<string, string | undefined>
  cwd?: string
  /** By default a new folder, which `stop` removes. */
  stateDir?: string
}

export type Trimtab = Awaited<ReturnType<typeof startTrimtab>>

function launch(flags: string[], { env, cwd, stateDir: given }: LaunchOptions) {
  const stateDir = given ?? mkdtempSync(join(tmpdir(), 'trimtab-e2e-'))
  const outside = Object.entries(process.env).filter(([name]) => !/^TRIMTAB_(?!SANDBOX_BINARIES)/.test(name))
  const child = spawn(process.execPath, [COMMAND, ...flags], {
    cwd,
    stdio: ['ignore', 'pipe', 'pipe'],
    env: {
      ...Object.fromEntries(outside),
      FORCE_COLOR: undefined,
      // Never the developer's own clusters.
      KUBECONFIG: join(stateDir, 'no-kubeconfig'),
      TRIMTAB_PORT: '0',
      TRIMTAB_STATE_DIR: stateDir,
      TRIMTAB_TOKEN: randomBytes(16).toString('hex'),
      TRIMTAB_SANDBOX_PACE: 'fast',
      ...env,
    } as unknown as NodeJS.ProcessEnv,
  })
  let output = ''
  for (const pipe of [child.stdout, child.stderr]) pipe.setEncoding('utf8').on('data', (text) => (output += text))
  // A run that crashes leaves no server behind.
  const abandon = () => child.kill('SIGKILL')
  process.setMaxListeners(0).on('exit', abandon)
  const ended = once(child, 'close').then(([code]) => (process.off('exit', abandon), code as number | null))
  async function stop(signal: NodeJS.Signals = 'SIGTERM') {
    child.kill(signal)
    const code = await ended
    if (!given) rmSync(stateDir, { recursive: true, force: true, maxRetries: 5 })
    return code
  }
  return { child, stateDir, output: () => output, ended, stop }
}

/** Runs the built command to its end, for flags with which it should not start. */
export async function runTrimtab(flags: string[], options: LaunchOptions = {}) {
  const { child, ended, output, stop } = launch(flags, options)
  child.stdout.on('data', () => output().includes('Trimtab is ready') && child.kill())
  await ended
  return { code: await stop(), output: output() }
}

/** Starts the built command on a free port, and waits for the URL that it prints. */
export async function startTrimtab(flags: string[], options: LaunchOptions = {}) {
  const { child, stateDir, output, ended, stop } = launch(flags, options)
  const launchUrl = await new Promise<string>((resolve, reject) => {
    child.stdout.on('data', () => {
      const printed = /Trimtab is ready.* Open (\S+)\n/.exec(output())?.[1]
      if (printed) resolve(printed)
    })
    void ended.then(() => reject(new Error(`Trimtab ended before it was ready:\n${output()}`)))
  })
  const ownOrigin = /^Listening at (\S+)/m.exec(output())?.[1]
  return { ...addressOf(launchUrl, ownOrigin), stateDir, pid: child.pid!, output, stop }
}

/** `launchUrl` signs a browser in. `api` calls a route with the token, and sends `body` as JSON. */
export function addressOf(launchUrl: string, url = new URL(launchUrl).origin) {
  const token = new URL(launchUrl).searchParams.get('token') ?? ''
  return { launchUrl, url, token, api: apiAt(url, token) }
}

export function apiAt(url: string, token: string) {
  return async (path: string, body?: unknown): Promise<{ status: number; body: any }> => {
    const response = await fetch(url + path, {
      method: body === undefined ? 'GET' : 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    })
    const isJson = response.headers.get('content-type')?.includes('json')
    return { status: response.status, body: await (isJson ? response.json() : response.text()) }
  }
}
