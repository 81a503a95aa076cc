import { run } from './run.js'
import { build } from './set-up.js'

await build()
const { installBrowser } = await import('./browser.js')
installBrowser()
run(process.execPath, ['node_modules/vitest/vitest.mjs', 'run'], { stdout: 1 })
run(process.execPath, ['node_modules/@playwright/test/cli.js', 'test'], { stdout: 1 })
