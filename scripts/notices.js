import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { root } from './run.js'

const SHIPPED = ['app', 'bin', 'components', 'lib', 'sandbox']
const LICENCE = /^(licen[cs]e|copying|notice)/i
const read = (...path) => readFileSync(join(root, ...path), 'utf8')

/** A bundler leaves out some of what these import, so the notices may name more than is shipped, and never less. */
function shippedPackages() {
  const { packages } = JSON.parse(read('package-lock.json'))
  const sources = SHIPPED.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, file)),
  )
  const text = sources
    .filter((file) => /(?<!\.test)\.(tsx?|js|css)$/.test(file))
    .map((file) => read(file))
    .join('\n')
  const named = Object.keys(packages[''].devDependencies).filter((name) => new RegExp(`['"]${name}['"/]`).test(text))
  const found = new Set([...named, 'react-dom'].map((name) => `node_modules/${name}`))
  for (const path of found) {
    for (const name of Object.keys(packages[path].dependencies ?? {})) {
      let home = path
      while (home !== '.' && !packages[`${home}/node_modules/${name}`]) home = dirname(home)
      found.add(join(home, 'node_modules', name))
    }
  }
  return [...found].sort().map((path) => ({ path, ...packages[path] }))
}

/** The licence of every package that dist may hold, with those of the packages that Next carries inside itself. */
export function thirdPartyNotices() {
  const inNext = readdirSync(join(root, 'node_modules/next/dist/compiled'), { recursive: true })
    .filter((file) => LICENCE.test(file.split(/[/\\]/).at(-1)))
    .map((file) => ({ path: join('node_modules/next/dist/compiled', dirname(file)) }))
  const sections = [...shippedPackages(), ...inNext].map(({ path, version, license }) => {
    const files = existsSync(join(root, path)) ? readdirSync(join(root, path), { withFileTypes: true }) : []
    const texts = files
      .filter((file) => file.isFile() && LICENCE.test(file.name))
      .map(({ name }) => read(path, name).trim())
    const title = [path.split('node_modules/').at(-1), version, license && `(${license})`].filter(Boolean).join(' ')
    return [`## ${title}`, ...texts].join('\n\n')
  })
  return ['Trimtab bundles the following software, each part under its own licence.', ...sections].join('\n\n') + '\n'
}
