import { root, takeOverFromNpm } from './run.js'
import { install } from './set-up.js'

install()
const namesCluster = process.argv.some((flag) => /^--(kubeconfig|context)/.test(flag)) || process.env.TRIMTAB_KUBECONFIG
if (!namesCluster) process.env.TRIMTAB_SANDBOX ??= 'true'

const { register } = await import('tsx/esm/api')
register()
const { main } = await import('../bin/main.ts')
takeOverFromNpm()
await main({ dir: root, dev: true })
