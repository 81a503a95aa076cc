import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import type { Imported } from '@/lib/core/features/autoscaling/formats/checked'
import { importAutoscalers } from '@/lib/core/features/autoscaling/formats/import'
import { checkFileSize } from '@/lib/core/model/files'
import { parseHcl } from './hcl'

/** Decodes as a browser does, so the UTF-16 that PowerShell writes reads like UTF-8. */
export async function importFile(bytes: Uint8Array): Promise<Imported> {
  checkFileSize(bytes.length)
  return importAutoscalers(legacyHookDecode(bytes), parseHcl)
}
