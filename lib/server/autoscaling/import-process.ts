// The program that import-file.ts starts. It answers each file that it is sent, one at a time.
import { createRequire } from 'node:module'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import type { Imported } from '@/lib/core/features/autoscaling/formats/checked'
import { importAutoscalers } from '@/lib/core/features/autoscaling/formats/import'
import { badFile } from '@/lib/core/model/files'
import { attempt, errorMessage, type Result } from '@/lib/core/model/problem'
import { refuseFence } from '@/lib/core/model/yaml'

interface HclParser {
  parse(name: string, text: string): Promise<Record<string, unknown>>
}

/** HCL as JSON, with nothing evaluated: blocks are lists, and `var.x` is "${var.x}". */
async function parseHcl(text: string): Promise<Record<string, unknown>> {
  refuseFence(text)
  // A Go program in WebAssembly. It reads a file beside itself, so it cannot be bundled.
  const parser = createRequire(import.meta.url)('@cdktn/hcl2json') as HclParser
  try {
    return await parser.parse('file', text)
  } catch (error) {
    const [, line, reason] = /file:(\d+),[\d,-]+: (.*?)\.?(?: file:\d|\]?$)/s.exec(errorMessage(error)) ?? []
    // It has run out of stack or memory, and does not survive that.
    if (!line) process.exit(1)
    throw badFile(Number(line), `This cannot be read as Terraform. ${reason}.`)
  }
}

process.on('message', async (bytes: Uint8Array) => {
  // Decodes as a browser does, so the UTF-16 that PowerShell writes reads like UTF-8.
  const result: Result<Imported> = await attempt(() => importAutoscalers(legacyHookDecode(bytes), parseHcl))
  process.send!(result)
})
process.send!('ready')
