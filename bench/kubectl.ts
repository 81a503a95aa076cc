import { execFile, spawn } from 'node:child_process'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { promisify } from 'node:util'
import { SANDBOX_VERSIONS } from '@/lib/core/features/sandbox/dials'
import { cached } from '@/lib/engine/programs/locate'
import { timed } from './figures'

export interface Kubectl {
  /** Runs `kubectl get pods -A` and then the rest of a shell line; resolves to the milliseconds that it took. */
  time(rest?: string): Promise<number>
  /** Times any other command. */
  run(...words: string[]): Promise<number>
  watch(onLine: (line: string) => void): () => void
}

export async function kubectlFor(kubeconfig: string, cacheDir: string): Promise<Kubectl> {
  const folder = await cached({ name: 'kubernetes-client', version: SANDBOX_VERSIONS[0] }, ['kubectl'], console.log)
  const command = [join(folder, 'kubectl'), '--kubeconfig', kubeconfig, '--cache-dir', cacheDir, 'get', 'pods', '-A']
  return {
    async time(rest = '') {
      const began = performance.now()
      await promisify(execFile)('bash', ['-o', 'pipefail', '-c', `"$@" ${rest} >/dev/null`, 'bash', ...command])
      return performance.now() - began
    },
    run: (...words) => timed(() => promisify(execFile)(command[0]!, [...command.slice(1, 5), ...words])),
    watch(onLine) {
      const child = spawn(command[0]!, [...command.slice(1), '-w'], { stdio: ['ignore', 'pipe', 'inherit'] })
      createInterface(child.stdout).on('line', onLine)
      child.on('exit', () => {
        if (!child.killed)
          throw new Error('kubectl’s watch ended, as one that falls behind does. See docs/performance.md.')
      })
      return () => child.kill()
    },
  }
}
