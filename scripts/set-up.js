// The steps between a fresh clone and a running Trimtab. Each is skipped when it is already done. They need only Node.
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { root, run } from './run.js'

const SOURCE_FOLDERS = ['app', 'bin', 'components', 'lib', 'public', 'sandbox', 'scripts']
const SOURCE_FILES = [
  'chart/rbac.json',
  'instrumentation.ts',
  'next.config.js',
  'package.json',
  'package-lock.json',
  'proxy.ts',
]

function packagesIn(lockfile) {
  const file = join(root, lockfile)
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).packages : {}
}

export function install() {
  const installed = packagesIn('node_modules/.package-lock.json')
  const wanted = Object.entries(packagesIn('package-lock.json')).filter(([path, { optional }]) => path && !optional)
  if (wanted.every(([path, { version }]) => installed[path]?.version === version)) return
  console.error('Installing packages. This is needed once, and takes about a minute.')
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], {
    // `npm pack --dry-run` and `npm install --global` hand their flags down to this script.
    env: { npm_config_global: 'false', npm_config_dry_run: 'false' },
  })
}

function hashOfSources() {
  const inFolders = SOURCE_FOLDERS.filter((folder) => existsSync(join(root, folder))).flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, file)),
  )
  const hash = createHash('sha256')
  for (const file of [...SOURCE_FILES, ...inFolders].sort()) {
    const isSource = !file.endsWith('.test.ts') && statSync(join(root, file), { throwIfNoEntry: false })?.isFile()
    if (isSource) hash.update(`${file}\0`).update(readFileSync(join(root, file)))
  }
  return hash.digest('hex')
}

export async function build() {
  install()
  const stamp = join(root, 'dist', 'sources.sha256')
  const sources = hashOfSources()
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === sources) return
  console.error('Building Trimtab. This is needed once after each change, and takes about a minute.')
  const { makeDist } = await import('./dist.js')
  await makeDist()
  writeFileSync(stamp, sources)
}
