import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { Problem } from '@/lib/core/model/problem'
import type { Progress } from '@/lib/engine/programs/install'
import { adviseOnFailure, cached } from '@/lib/engine/programs/locate'
import type { CondaPackage } from '@/lib/engine/programs/resolve'

const OWN_BINARIES_HINT =
  'Or set TRIMTAB_SANDBOX_BINARIES to a folder that holds etcd, kube-apiserver, kube-controller-manager and kube-scheduler.'

const ETCD = { name: 'etcd', version: '3.4.16' }
const KUBERNETES = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'] as const

export type Program = 'etcd' | (typeof KUBERNETES)[number]
export type Binaries = Record<Program, string>

/** The path of each program, downloaded into the user's cache on first use. */
export async function locateBinaries(version: string, progress: Progress): Promise<Binaries> {
  const own = process.env.TRIMTAB_SANDBOX_BINARIES
  const etcd = own || (await fetched(ETCD, ['etcd'], progress))
  const kubernetes = own || (await fetched({ name: 'kubernetes-server', version }, [...KUBERNETES], progress))
  const paths = [['etcd', resolve(etcd, 'etcd')], ...KUBERNETES.map((name) => [name, resolve(kubernetes, name)])]
  const missing = paths.find(([, path]) => !existsSync(path!))
  if (missing) {
    const advice = own ? 'Put it there, or unset TRIMTAB_SANDBOX_BINARIES.' : 'Delete its folder to download it again.'
    throw new Problem(400, 'sandbox-binaries', `The sandbox needs ${missing[1]}, which does not exist. ${advice}`)
  }
  return Object.fromEntries(paths) as Binaries
}

async function fetched(wanted: CondaPackage, programs: string[], progress: Progress): Promise<string> {
  return cached(wanted, programs, progress).catch(adviseOnFailure(OWN_BINARIES_HINT))
}
