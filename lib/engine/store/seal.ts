import { hkdfSync, randomBytes } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { compactDecrypt, CompactEncrypt } from 'jose'
import { settingProblem, settings } from '@/lib/engine/runtime/settings'
import { folderProblem, writeDurably } from './durable-file'

async function secret(): Promise<string> {
  const { team, cookieKey, stateDir } = settings()
  if (team) {
    if (!cookieKey) throw settingProblem('cookieKey', '--team needs this. Make one with: openssl rand -hex 32')
    return cookieKey
  }
  const file = join(stateDir, 'seal.key')
  if (!existsSync(file)) await writeDurably(file, randomBytes(32).toString('hex'), () => !existsSync(file))
  try {
    return readFileSync(file, 'utf8').trim()
  } catch (error) {
    throw folderProblem(stateDir, error)
  }
}

/** Each has a key of its own, so that text sealed for one cannot be passed off as, or opened as, another. */
export type Purpose = 'record' | 'sign-in' | 'cookie' | 'flow' | 'message'

async function key(purpose: Purpose): Promise<Uint8Array> {
  return new Uint8Array(hkdfSync('sha256', await secret(), '', `trimtab ${purpose} 1`, 32))
}

/** Encrypts and signs text, as a compact JWE. */
export async function seal(text: string, purpose: Purpose = 'record'): Promise<string> {
  return new CompactEncrypt(new TextEncoder().encode(text))
    .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
    .encrypt(await key(purpose))
}

/** Undefined if the text was altered, or sealed with another key. */
export async function unseal(sealed: string, purpose: Purpose = 'record'): Promise<string | undefined> {
  const opened = await compactDecrypt(sealed, await key(purpose), { keyManagementAlgorithms: ['dir'] }).catch(() => {})
  return opened ? new TextDecoder().decode(opened.plaintext) : undefined
}
