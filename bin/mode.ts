import { findKubeconfigs, loadKubeconfig } from '@/lib/engine/readers/kube/kubeconfig'
import { isLoopback } from '@/lib/engine/runtime/hosts'
import { settingProblem, type Settings } from '@/lib/engine/runtime/settings'

function checkTeam(given: Settings): void {
  if (!given.cookieKey) throw settingProblem('cookieKey', '--team needs this. Make one with: openssl rand -hex 32')
  if (given.oidcClientId && !given.oidcIssuer) throw settingProblem('oidcIssuer', '--oidc-client-id needs this too.')
  if (!given.oidcIssuer) return
  if (!given.oidcClientId) throw settingProblem('oidcClientId', '--oidc-issuer needs this too.')
  const { protocol, hostname } = new URL(given.oidcIssuer)
  if (protocol !== 'https:' && !isLoopback(hostname)) throw settingProblem('oidcIssuer', 'It must use https.')
  if (!given.publicUrl && !isLoopback(given.host)) {
    throw settingProblem('publicUrl', 'Signing in needs the address that browsers use.')
  }
}

function checkSandbox({ kubeconfig, context, team, host, oidcIssuer }: Settings): void {
  if (kubeconfig) throw settingProblem('kubeconfig', 'The sandbox has its own. Leave out this or --sandbox.')
  if (context && context !== 'sandbox') throw settingProblem('context', 'The sandbox has only the context "sandbox".')
  if (team && !isLoopback(host)) {
    throw settingProblem('host', 'Anyone can sign in to --sandbox --team as its admin, so it stays on loopback.')
  }
  if (team && oidcIssuer) throw settingProblem('oidcIssuer', 'The sandbox has its own. Leave out this or --sandbox.')
}

/** Refuses settings that contradict each other, and tells whether to start the sandbox. */
export function wantsSandbox(given: Settings, say: (line: string) => void): boolean {
  if (given.oidcIssuer && !given.team) throw settingProblem('oidcIssuer', 'Signing in needs --team.')
  if (given.sandbox || given.sandboxVersion || given.sandboxPrometheus) {
    checkSandbox(given)
    return true
  }
  if (given.team) checkTeam(given)
  if (given.team || given.kubeconfig) return false
  const files = findKubeconfigs()
  if (loadKubeconfig(files).contexts.length > 0) return false
  const where = process.env.KUBECONFIG || '~/.kube/config'
  const lack = files.length > 0 ? `The kubeconfig ${where} has no context` : `There is no kubeconfig at ${where}`
  if (given.context) throw settingProblem('context', `${lack}.`)
  say(`${lack}, so Trimtab starts its sandbox.`)
  return true
}
