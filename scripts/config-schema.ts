// Writes docs/config.schema.json again.
import { writeFileSync } from 'node:fs'
import { configJsonSchema } from '@/lib/engine/runtime/config'

writeFileSync(new URL('../docs/config.schema.json', import.meta.url), JSON.stringify(configJsonSchema(), null, 2))
