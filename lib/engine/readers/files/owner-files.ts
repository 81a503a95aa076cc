import { hash } from 'node:crypto'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { z } from 'zod'
import { checkFileSize } from '@/lib/core/model/files'
import { type Kind, qualifiedName } from '@/lib/core/model/kinds'
import type { Owner } from '@/lib/core/model/owner'
import { declareOwner } from '@/lib/core/owners/declared/declared-owner'
import type { Declaration } from '@/lib/core/owners/declared/described-app'
import { parseOwnerFiles } from '@/lib/core/owners/declared/owner-file'
import { log } from '@/lib/engine/runtime/log'
import type { Store } from '@/lib/engine/store/record'
import { Records } from '@/lib/engine/store/records'
import { describeCause, isDataFile } from './template-folder'

const savedOwnerSchema = z.object({
  format: z.literal(1),
  id: z.string(),
  text: z.string(),
  by: z.string(),
  at: z.number(),
})

/** A file, with what tells whether it has changed. */
interface Candidate extends Pick<Declaration, 'origin' | 'source'> {
  stamp: string
  read(): string
}

function recordId(kind: Kind): string {
  return `${kind.kind.toLowerCase()}-${hash('sha1', qualifiedName(kind)).slice(0, 10)}`
}

function listFolder(folder: string): Candidate[] {
  return readdirSync(folder)
    .filter(isDataFile)
    .sort()
    .map((source) => {
      const path = join(folder, source)
      const { ino, ctimeMs, size = 0 } = statSync(path, { throwIfNoEntry: false }) ?? {}
      const read = (): string => (checkFileSize(size), legacyHookDecode(readFileSync(path)))
      return { origin: 'folder', source, stamp: `${source} ${ino} ${ctimeMs} ${size}`, read }
    })
}

/** The owners as they are now: those built in, the files of a folder, and those saved from the browser. */
export class OwnerFiles {
  private readonly saved: Records<z.infer<typeof savedOwnerSchema>>
  private last?: { stamp: string; owners: readonly Owner[] }
  /** Settles once what was saved earlier is known. */
  readonly loaded: Promise<unknown>

  constructor(
    private readonly builtIn: readonly Owner[],
    store: Store,
    private readonly folder?: string,
  ) {
    this.saved = new Records(store, { schema: savedOwnerSchema })
    this.loaded = this.saved.list().catch((error: unknown) => log.warn({ err: error }, 'Saved owners were not read'))
    // So that a broken file is named in the log at the start.
    this.owners()
  }

  /** Files are parsed again only once one has changed, so neither a new file nor a new ConfigMap needs a restart. */
  owners(): readonly Owner[] {
    const candidates: Candidate[] = []
    const faults: string[] = []
    try {
      if (this.folder) candidates.push(...listFolder(this.folder))
    } catch (error) {
      faults.push(`The --owners folder: ${describeCause(error)}`)
    }
    for (const { id, version, value, fault } of this.saved.known.values()) {
      if (value)
        candidates.push({ origin: 'saved', source: `Saved owner ${id}`, stamp: id + version, read: () => value.text })
      else faults.push(fault)
    }
    const stamp = JSON.stringify([candidates.map((one) => one.stamp), faults])
    if (this.last?.stamp !== stamp) this.last = { stamp, owners: this.combine(candidates, faults) }
    return this.last.owners
  }

  /** False if someone else was quicker. */
  async save(kind: Kind, text: string, by: string): Promise<boolean> {
    const id = recordId(kind)
    const record = { format: 1 as const, id, text, by, at: Date.now() }
    return (await this.saved.save(record, this.saved.known.get(id)?.version)) !== undefined
  }

  forget(kind: Kind): Promise<void> {
    return this.saved.store.remove(recordId(kind))
  }

  close(): void {
    this.saved.close()
  }

  private combine(candidates: Candidate[], faults: string[]): Owner[] {
    const declared = new Map<string, Declaration>()
    const coded = this.builtIn.flatMap(({ app, declaration }) => (app && !declaration ? qualifiedName(app.kind) : []))
    for (const { origin, source, read } of candidates) {
      try {
        for (const parsed of parseOwnerFiles(read())) {
          const name = qualifiedName(parsed.file)
          const rival = coded.includes(name) ? 'Trimtab itself' : declared.get(name)?.source
          if (!rival) declared.set(name, { ...parsed, origin, source })
          // A saved file that has moved into the folder is no mistake.
          else if (origin === 'folder')
            faults.push(`${source}: Line ${parsed.lineOf(['kind'])}: ${name} is described by ${rival} already.`)
        }
      } catch (error) {
        faults.push(`${source}: ${describeCause(error)}`)
      }
    }
    for (const fault of faults) log.warn(`An owner file is not used. ${fault}`)
    return [
      ...[...declared.values()].map(declareOwner),
      ...this.builtIn.filter(({ declaration }) => !declaration || !declared.has(qualifiedName(declaration.file))),
      ...faults.map((fault) => ({ fault })),
    ]
  }
}
