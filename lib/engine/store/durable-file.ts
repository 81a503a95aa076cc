import { randomUUID } from 'node:crypto'
import { renameSync, statSync } from 'node:fs'
import { mkdir, open, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { errorMessage, Problem } from '@/lib/core/model/problem'
import { isAlive } from '@/lib/engine/runtime/processes'

const CAUSES: Record<string, string> = {
  ENOSPC: 'its disk is full',
  EDQUOT: 'its disk quota is used up',
  EROFS: 'it is read-only',
  EACCES: 'this user has no permission there',
  EPERM: 'this user has no permission there',
  ENOTDIR: 'a file is in its place',
  EEXIST: 'a file is in its place',
}

export function folderProblem(folder: string, cause: unknown): Problem {
  const why = CAUSES[(cause as NodeJS.ErrnoException).code ?? ''] ?? errorMessage(cause)
  const message = `Cannot use the state folder ${folder}: ${why}. Mend that, or choose another with --state-dir.`
  return new Problem(503, 'store-unavailable', message, { cause })
}

/**
 * Writes the whole file or nothing, and returns once it is on the disk. `stillWanted` runs in the same tick as the
 * rename, so that no other write of this process comes between them.
 */
export async function writeDurably(file: string, text: string, stillWanted: () => boolean): Promise<boolean> {
  const folder = dirname(file)
  const draft = join(folder, `.${process.pid}.${randomUUID()}.tmp`)
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 })
    await writeFile(draft, text, { mode: 0o600, flush: true })
    if (!stillWanted()) return false
    renameSync(draft, file)
    // Windows cannot flush a folder.
    if (process.platform !== 'win32') await open(folder).then((handle) => handle.sync().finally(() => handle.close()))
    return true
  } catch (error) {
    throw folderProblem(folder, error)
  } finally {
    await rm(draft, { force: true }).catch(() => {})
  }
}

/** In a container a new process may have the old one's pid, so age counts too. */
const DRAFT_MS = 60_000

/** Removes the drafts that killed processes left among these files. */
export async function removeDrafts(folder: string, names: string[]): Promise<void> {
  for (const name of names.filter((other) => /^\..*\.tmp$/.test(other))) {
    const file = join(folder, name)
    const age = Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0)
    if (age > DRAFT_MS || !isAlive(Number(name.split('.')[1]))) await rm(file, { force: true }).catch(() => {})
  }
}
