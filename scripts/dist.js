import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { brotliCompressSync, constants, gzipSync } from 'node:zlib'
import { build } from 'esbuild'
import { thirdPartyNotices } from './notices.js'
import { root, run } from './run.js'

const RATTLER = 'node_modules/@conda-org/rattler'
const COPIES = [
  ['.next/standalone/.next', '.next'],
  ['.next/standalone/node_modules', 'node_modules'],
  ['.next/static', '.next/static'],
  ['public'],
  // It reads its WebAssembly beside itself, so it cannot be bundled.
  [`${RATTLER}/package.json`],
  [`${RATTLER}/dist/rattler.node.cjs`],
  [`${RATTLER}/dist/js_rattler_bg.wasm`],
]

function compressAll(folder) {
  for (const name of readdirSync(folder)) {
    const [file, params] = [join(folder, name), { [constants.BROTLI_PARAM_QUALITY]: 9 }]
    writeFileSync(`${file}.gz`, gzipSync(readFileSync(file)))
    writeFileSync(`${file}.br`, brotliCompressSync(readFileSync(file), { params }))
  }
}

/** Makes dist, which runs with no other package: Next's standalone server, and the command in dist/cli. */
export async function makeDist() {
  const dist = join(root, 'dist')
  rmSync(dist, { recursive: true, force: true })
  run(process.execPath, ['node_modules/next/dist/bin/next', 'build'], {
    env: { NEXT_TELEMETRY_DISABLED: '1', NODE_ENV: 'production' },
  })
  for (const [from, to = from] of COPIES) {
    // npm pack drops symbolic links.
    if (existsSync(join(root, from))) cpSync(join(root, from), join(dist, to), { recursive: true, dereference: true })
  }
  compressAll(join(dist, '.next/static/chunks'))
  writeFileSync(join(dist, 'package.json'), '{ "type": "module" }\n')
  writeFileSync(join(dist, 'THIRD-PARTY-NOTICES.txt'), thirdPartyNotices())
  await build({
    absWorkingDir: root,
    entryPoints: {
      main: 'bin/main.ts',
      supervisor: 'sandbox/supervisor.ts',
      'import-process': 'lib/server/autoscaling/import-process.ts',
    },
    outdir: 'dist/cli',
    bundle: true,
    splitting: true,
    minifyWhitespace: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    // CommonJS packages in the bundle call require.
    banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url)" },
    logLevel: 'error',
  })
}
