import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { checkFileSize } from '@/lib/core/model/files'
import type { Catalogue, Template } from '@/lib/core/features/deploy/template'
import { parseTemplate } from '@/lib/core/features/deploy/template-file'
import { isProblem } from '@/lib/core/model/problem'
import { TEMPLATES } from '@/lib/core/registry'
import { settings } from '@/lib/engine/runtime/settings'
import { singleton } from '@/lib/engine/runtime/singleton'

type Parsed = { stamp: string; outcome: Template | string }

const parsed = singleton('templates', () => new Map<string, Parsed>())

/** The system's own message has the whole path, which is not for every user to see. */
export function describeCause(error: unknown): string {
  return isProblem(error)
    ? error.message
    : `It cannot be read (${(error as NodeJS.ErrnoException).code ?? String(error)}).`
}

/** A mounted ConfigMap keeps its versions in folders that start with a dot. */
export function isDataFile(name: string): boolean {
  return /^[^.].*\.(ya?ml|json)$/i.test(name)
}

/** A template, or why the file is none. A file is parsed again only once it has changed. */
function readTemplate(file: string): Template | string {
  let stamp = ''
  let outcome: Template | string
  try {
    const { ino, ctimeMs, size } = statSync(file)
    stamp = `${ino} ${ctimeMs} ${size}`
    if (parsed.get(file)?.stamp === stamp) return parsed.get(file)!.outcome
    checkFileSize(size)
    outcome = parseTemplate(legacyHookDecode(readFileSync(file)))
  } catch (error) {
    outcome = describeCause(error)
  }
  parsed.set(file, { stamp, outcome })
  return outcome
}

/** The templates in the --templates folder as it is now, so a new file or ConfigMap needs no restart. */
export function ownTemplates(folder = settings().templates): Catalogue {
  const catalogue: Catalogue = { templates: [], faults: [] }
  if (!folder) return catalogue
  let files: string[]
  try {
    files = readdirSync(folder).filter(isDataFile)
  } catch (error) {
    return { templates: [], faults: [`The --templates folder: ${describeCause(error)}`] }
  }
  // A file named `team` may be older than the built-in one, and takes its place.
  const sources = new Map(
    TEMPLATES.filter(({ makesNamespace }) => !makesNamespace).map(({ name }) => [name, 'a built-in template']),
  )
  for (const file of files.sort()) {
    const outcome = readTemplate(join(folder, file))
    if (typeof outcome === 'string') catalogue.faults.push(`${file}: ${outcome}`)
    else if (sources.has(outcome.name))
      catalogue.faults.push(`${file}: The name "${outcome.name}" is taken by ${sources.get(outcome.name)}.`)
    else {
      sources.set(outcome.name, file)
      catalogue.templates.push(outcome)
    }
  }
  return catalogue
}
