import { build } from './set-up.js'

await build()
