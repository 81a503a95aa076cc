import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import which from 'which'
import { isProblem, Problem } from '@/lib/core/model/problem'
import { expiringCache } from '@/lib/engine/runtime/expiring-cache'
import { log } from '@/lib/engine/runtime/log'
import { install, installTogether, type Progress } from './install'
import { type CondaPackage, resolvePackage } from './resolve'

const PACKAGES = {
  git: { name: 'git', version: '2.56.0' },
  helm: { name: 'kubernetes-helm', version: '4.2.0' },
  kustomize: { name: 'kustomize', version: '5.8.1' },
}

export type ProgramName = keyof typeof PACKAGES

export interface Located {
  path: string
  /** Variables that it must be run with. */
  env: Record<string, string>
}

const located = expiringCache<Located>('programs', 3_600_000)

/** The program on PATH, else conda-forge's. */
export function locateProgram(name: ProgramName): Promise<Located> {
  return located(name, async () => {
    const path = await which(name, { nothrow: true })
    if (path) return { path, env: {} }
    return fetchProgram(name, (line) => log.info(line)).catch(adviseOnFailure(`Or put ${name} on the PATH.`))
  })
}

/** conda-forge's build, downloaded into the user's cache on first use. */
export async function fetchProgram(name: ProgramName, progress: Progress): Promise<Located> {
  if (name !== 'git') return { path: join(await cached(PACKAGES[name], [name], progress), name), env: {} }
  const folder = cacheFolder(PACKAGES.git)
  if (!existsSync(folder)) {
    const packages = await resolvePackage(PACKAGES.git)
    // Only commands that Trimtab never runs are written in Perl.
    packages.delete('perl')
    await installTogether([...packages.values()], folder, progress)
  }
  // These paths are compiled in, for a folder that conda would rewrite.
  const env = {
    GIT_EXEC_PATH: join(folder, 'libexec', 'git-core'),
    GIT_SSL_CAINFO: process.env.GIT_SSL_CAINFO ?? join(folder, 'ssl', 'cacert.pem'),
    GIT_TEMPLATE_DIR: '',
  }
  return { path: join(folder, 'bin', 'git'), env }
}

/** The folder in the cache that holds these programs of a package. */
export async function cached(wanted: CondaPackage, programs: string[], progress: Progress): Promise<string> {
  const folder = cacheFolder(wanted)
  if (!existsSync(folder)) {
    progress(`Looking up ${wanted.name} ${wanted.version} on conda-forge (first use only)`)
    await install((await resolvePackage(wanted)).get(wanted.name)!, programs, folder, progress)
  }
  return folder
}

/** For `catch`: adds another way to get the program to a failed download's message. */
export function adviseOnFailure(advice: string): (error: unknown) => never {
  return (error) => {
    throw isProblem(error)
      ? new Problem(error.status, error.code, `${error.message} ${advice}`, { cause: error })
      : error
  }
}

function cacheFolder({ name, version }: CondaPackage): string {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache')
  return join(cache, 'trimtab', `${name}-${version}-${process.platform}-${process.arch}`)
}
