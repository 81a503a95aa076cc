import type * as Rattler from '@conda-org/rattler'
import { errorMessage, Problem } from '@/lib/core/model/problem'

export interface CondaPackage {
  name: string
  version: string
}

export interface Download {
  url: string
  sha256: string
}

const PLATFORMS: Record<string, Rattler.Platform> = {
  'linux-x64': 'linux-64',
  'linux-arm64': 'linux-aarch64',
  'darwin-x64': 'osx-64',
  'darwin-arm64': 'osx-arm64',
}

/** Asks conda-forge for its builds of a package and of all that it needs, by name, with their checksums. */
export async function resolvePackage({ name, version }: CondaPackage): Promise<Map<string, Download>> {
  const machine = `${process.platform}-${process.arch}`
  try {
    const platform = PLATFORMS[machine]
    if (!platform) throw new Error('it has no builds for this platform')
    // Only rattler's CommonJS build finds its WebAssembly under Node.
    const load = process.getBuiltinModule('module').createRequire(import.meta.url)
    const { simpleSolve } = load('@conda-org/rattler') as typeof Rattler
    const solved = await simpleSolve([`${name}==${version}`], ['conda-forge'], [platform, 'noarch'], system(platform))
    const real = solved.filter(({ packageName }) => !packageName.startsWith('__'))
    return new Map(
      real.map(({ packageName, url, sha256 }) => {
        if (!sha256) throw new Error(`it lists no checksum for ${packageName}`)
        return [packageName, { url, sha256 }]
      }),
    )
  } catch (cause) {
    const message = `Could not find ${name} ${version} for ${machine} on conda-forge: ${errorMessage(cause)}. Check the network.`
    throw new Problem(503, 'sandbox-binaries', message, { cause })
  }
}

/** Rattler knows no virtual packages, so the operating system is passed as if it were installed. */
function system(subdir: Rattler.Platform): object[] {
  const versions = subdir.startsWith('osx') ? { __osx: '13.0' } : { __glibc: '2.28', __linux: '5.0' }
  return Object.entries({ ...versions, __unix: '0' }).map(([packageName, version]) => {
    const filename = `${packageName}-${version}-0.conda`
    const url = `https://virtual.invalid/${filename}`
    return { packageName, version, filename, url, subdir, build: '0', buildNumber: 0n, repoName: 'system', depends: [] }
  })
}
