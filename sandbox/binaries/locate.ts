import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { Problem } from '@/lib/core/model/problem'
import { install, type Progress } from './install'
import { type CondaPackage, resolvePackage } from './resolve'

const ETCD = { name: 'etcd', version: '3.4.16' }
const KUBERNETES = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'] as const

export type Program = 'etcd' | (typeof KUBERNETES)[number]
export type Binaries = Record<Program, string>

/** The path of each program, downloaded into the user's cache on first use. */
export async function locateBinaries(version: string, progress: Progress): Promise<Binaries> {
  const own = process.env.TRIMTAB_SANDBOX_BINARIES
  const etcd = own || (await cached(ETCD, ['etcd'], progress))
  const kubernetes = own || (await cached({ name: 'kubernetes-server', version }, [...KUBERNETES], progress))
  const paths = [['etcd', resolve(etcd, 'etcd')], ...KUBERNETES.map((name) => [name, resolve(kubernetes, name)])]
  const missing = paths.find(([, path]) => !existsSync(path!))
  if (missing) {
    const advice = own ? 'Put it there, or unset TRIMTAB_SANDBOX_BINARIES.' : 'Delete its folder to download it again.'
    throw new Problem(400, 'sandbox-binaries', `The sandbox needs ${missing[1]}, which does not exist. ${advice}`)
  }
  return Object.fromEntries(paths) as Binaries
}

/** The folder in the cache that holds these programs of a package. */
export async function cached(wanted: CondaPackage, programs: string[], progress: Progress): Promise<string> {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'trimtab')
  const folder = join(cache, `${wanted.name}-${wanted.version}-${process.platform}-${process.arch}`)
  if (!existsSync(folder)) {
    progress(`Looking up ${wanted.name} ${wanted.version} on conda-forge (first use only)`)
    await install(await resolvePackage(wanted), programs, folder, progress)
  }
  return folder
}
