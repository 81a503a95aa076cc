#!/usr/bin/env node
import { fileURLToPath } from 'node:url'

const [major, minor] = process.versions.node.split('.').map(Number)
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`trimtab: This is Node ${process.versions.node}. Trimtab needs 20.19 or later.`)
  process.exit(1)
}

const { main } = await import('../dist/cli/main.js')
await main({ dir: fileURLToPath(new URL('../dist', import.meta.url)), dev: false })
