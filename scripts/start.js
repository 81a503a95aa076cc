import { takeOverFromNpm } from './run.js'
import { build } from './set-up.js'

await build()
takeOverFromNpm()
await import('../bin/trimtab.js')
