// Prints the path of conda-forge's Helm, which it downloads on first use as the sandbox does its own programs.
import { join } from 'node:path'
import { cached } from '@/sandbox/binaries/locate'

console.log(join(await cached({ name: 'kubernetes-helm', version: '4.2.0' }, ['helm'], console.error), 'helm'))
