import { randomBytes } from 'node:crypto'
import { errorMessage, isProblem } from '@/lib/core/model/problem'
import { clusters } from '@/lib/engine/readers/kube/clusters'
import { contextCaller } from '@/lib/engine/readers/kube/context-caller'
import { discover } from '@/lib/engine/readers/kube/discovery'
import { config, loadConfig } from '@/lib/engine/runtime/config'
import { isLoopback } from '@/lib/engine/runtime/hosts'
import { log } from '@/lib/engine/runtime/log'
import { parseSettings, settings } from '@/lib/engine/runtime/settings'
import { shutDown, shutDownOnSignals } from '@/lib/engine/runtime/shutdown'
import { openStore } from '@/lib/engine/store/store'
import { provider } from '@/lib/server/auth/oidc'
import { variablesFrom } from './flags'
import { wantsSandbox } from './mode'
import { type App, listen } from './web-server'

function say(line: string): void {
  console.log(line)
}

async function announce(origin: string): Promise<void> {
  const { team, sandbox, token = '', publicUrl = origin, readOnly, noOpen, host } = settings()
  const url = team ? `${publicUrl}/` : `${publicUrl}/?${new URLSearchParams({ token })}`
  if (publicUrl !== origin) say(`Listening at ${origin}`)
  say(`\nTrimtab is ready${readOnly ? ', read-only' : ''}. Open ${url}\n`)
  if (!team && !isLoopback(host)) say('Anyone on the network who has this URL acts as you. To share, use --team.')
  if (noOpen || !process.stdout.isTTY || (team && !sandbox)) return
  const { default: open } = await import('open')
  // Where there is no browser, the printed URL is enough.
  await open(url).then(
    (browser) => browser.on('error', () => {}),
    () => {},
  )
}

async function start(app: App): Promise<void> {
  Object.assign(process.env, variablesFrom(process.argv.slice(2)))
  const given = parseSettings(process.env)
  log.level = given.logLevel ?? (given.team && !given.sandbox ? 'info' : 'error')
  // A mistake in the file stops the start, before anything slow.
  loadConfig(given.config)
  const sandboxed = wantsSandbox(given, say)
  const server = await listen(given.host, given.port)
  if (sandboxed) {
    const { runSandbox } = await import('./sandbox')
    Object.assign(process.env, await runSandbox(given, server.origin, say))
  }
  process.env.TRIMTAB_TOKEN = given.token ?? randomBytes(24).toString('base64url')
  // This fixes the settings and the kubeconfig's paths, before serving changes the working folder.
  const caller = contextCaller(clusters())
  for (const { context } of config().clusters) if (given.team) clusters().connection(context)
  if (given.team) openStore('sign-ins')
  await server.serve(app)
  await announce(server.origin)
  // None of these is fatal: what is down may come back, and the kubeconfig may have other clusters.
  const { team, oidcIssuer } = settings()
  const checks = [discover(caller), team && openStore('sign-ins').get('none'), oidcIssuer && provider()]
  for (const check of await Promise.allSettled(checks)) {
    if (check.status === 'rejected') console.error(`trimtab: ${errorMessage(check.reason)}`)
  }
}

export async function main(app: App): Promise<void> {
  shutDownOnSignals()
  try {
    await start(app)
  } catch (error) {
    console.error('trimtab:', isProblem(error) ? error.message : error)
    await shutDown(1)
  }
}
