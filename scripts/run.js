import { spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'

export const root = fileURLToPath(new URL('..', import.meta.url))
const shell = process.ppid

/** Ends this process if the command fails. Its output goes to standard error, which keeps that of `npm pack` clean. */
export function run(command, args, { stdout = 2, env } = {}) {
  const needsShell = process.platform === 'win32' && command === 'npm'
  const options = { cwd: root, shell: needsShell, stdio: ['ignore', stdout, 2], env: { ...process.env, ...env } }
  const { status, error } = spawnSync(command, args, options)
  if (status === 0) return
  console.error(`\n${[command, ...args].join(' ')} failed${error ? `: ${error.message}` : '.'}`)
  process.exit(status ?? 1)
}

/** Prepares this process to become the server that an npm script stands for. */
export function takeOverFromNpm() {
  // npm has moved to the project's folder, but paths in flags are meant from where it was called.
  process.chdir(process.env.INIT_CWD ?? '.')
  if (!process.env.npm_lifecycle_event) return
  // npm passes SIGTERM to its shell, which dies without passing it on.
  setInterval(() => process.ppid !== shell && process.kill(process.pid), 250).unref()
}
