import { setTimeout as sleep } from 'node:timers/promises'
import { startTrimtab, type Trimtab } from '@/e2e/support/trimtab'

export type Server = Trimtab & { heap(): Promise<number>; metric(name: string): Promise<number> }

export async function until(check: () => unknown, pauseMs = 20): Promise<void> {
  const deadline = Date.now() + 20 * 60_000
  while (!(await check())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${check}`)
    await sleep(pauseMs)
  }
}

/** The built command, as users run it. */
export async function startServer(kubeconfig: string, stateDir?: string, flags: string[] = []): Promise<Server> {
  const env = { NODE_OPTIONS: `--expose-gc --import=${new URL('heap-probe.js', import.meta.url)}` }
  const trimtab = await startTrimtab(['--kubeconfig', kubeconfig, ...flags], { env, stateDir })
  const heaps = (): string[] => trimtab.output().match(/(?<=^heap )\d+/gm) ?? []
  return {
    ...trimtab,
    async heap() {
      const before = heaps().length
      process.kill(trimtab.pid, 'SIGUSR2')
      await until(() => heaps().length > before)
      return Number(heaps().at(-1))
    },
    async metric(name) {
      const lines = String((await trimtab.api('/metrics')).body).split('\n')
      return Number(lines.find((line) => line.startsWith(`${name} `))?.slice(name.length) ?? 0)
    },
  }
}
