import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { SANDBOX_VERSIONS } from '@/lib/core/features/sandbox/dials'
import type { Settings } from '@/lib/engine/runtime/settings'
import { onShutdown } from '@/lib/engine/runtime/shutdown'
import { freePorts } from '@/sandbox/control-plane/ports'
import { startSandbox } from '@/sandbox/start'

/** Starts the sandbox, and returns the variables that point Trimtab at it. */
export async function runSandbox(
  given: Settings,
  origin: string,
  say: (line: string) => void,
): Promise<Record<string, string>> {
  const dir = join(given.stateDir, 'sandbox')
  // 1.29 and v1.29.4 both mean 1.29.4.
  const asked = given.sandboxVersion?.replace(/^v/i, '')
  const version = SANDBOX_VERSIONS.find((known) => known.startsWith(`${asked}.`)) ?? asked
  const [prometheusPort] = await freePorts(given.sandboxPrometheus ? 1 : 0)
  const sandbox = await startSandbox({ dir, version, pace: given.sandboxPace, prometheusPort, onProgress: say })
  onShutdown(sandbox.stop)
  // They tell of a cluster that is gone.
  await rm(join(dir, 'records'), { recursive: true, force: true })
  say(`For kubectl: export KUBECONFIG=${sandbox.kubeconfig}`)
  const variables = {
    TRIMTAB_SANDBOX: 'true',
    TRIMTAB_KUBECONFIG: sandbox.kubeconfig,
    TRIMTAB_SANDBOX_PROMETHEUS_URL: prometheusPort ? `http://127.0.0.1:${prometheusPort}` : '',
  }
  if (!given.team) return variables
  say('Starting the identity provider, with example roles')
  const { startTeam } = await import('@/sandbox/team')
  return { ...variables, ...(await startTeam(sandbox, dir, given.publicUrl ?? origin)) }
}
