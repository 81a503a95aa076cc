import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { LRUCache } from 'lru-cache'
import { Problem } from '@/lib/core/model/problem'
import { matchRepository, parseRepository } from '@/lib/core/model/repository'
import { refusal } from '@/lib/core/model/source'
import { MIB, type Run, runProgram } from '@/lib/engine/programs/run'
import { type GitConfig, readSecret } from '@/lib/engine/runtime/config'
import { singleton } from '@/lib/engine/runtime/singleton'

/** A configured repository, and the address to dial for it. */
export interface Repository {
  entry: GitConfig
  url: string
}

export interface Head {
  commit: string
  /** Absent for a tag or a commit, which can be read and not changed. */
  branch?: string
}

/** One commit's files, in memory. No work tree is ever made, so no hook, filter or link of the repository can act. */
export interface Checkout extends Head {
  repository: Repository
  /** Null for a link, a submodule, or a file that is too large. */
  files: ReadonlyMap<string, Buffer | null>
}

const MAX_FILE_BYTES = 8 * MIB
const MAX_TREE_BYTES = 64 * MIB
const MEDIA = /\.(png|jpe?g|gif|webp|ico|mp4|pdf|woff2?|ttf)$/i
const FORGE_USERS = { github: 'x-access-token', gitlab: 'oauth2', gitea: 'trimtab' }

const state = singleton('checkouts', () => ({
  root: undefined as string | undefined,
  folders: new Map<string, Promise<string>>(),
  fetches: new Map<string, Promise<unknown>>(),
  trees: new LRUCache<string, Checkout['files']>({
    maxSize: 2 * MAX_TREE_BYTES,
    sizeCalculation: (files) => [...files.values()].reduce((sum, file) => sum + 100 + (file?.length ?? 0), 1),
  }),
}))

export function findRepository(entries: readonly GitConfig[], address: string): Repository {
  const found = matchRepository(entries, address)
  if (found) return found
  const url = parseRepository(address)
  const shown = url ? url.host + url.pathname : 'The repository'
  throw refusal('unconfigured-repository', `${shown} is not under "git" in Trimtab's configuration.`)
}

/** The bare repository that holds what was fetched. It lasts as long as the process. */
function bareFolder({ url }: Repository): Promise<string> {
  if (!state.root) {
    const root = (state.root = mkdtempSync(join(tmpdir(), 'trimtab-git-')))
    process.once('exit', () => rmSync(root, { recursive: true, force: true }))
  }
  if (!state.folders.has(url)) {
    const folder = mkdtempSync(join(state.root, 'bare-'))
    const made = runProgram('git', ['init', '--bare', '--template=', folder]).then(() => folder)
    made.catch(() => state.folders.delete(url))
    state.folders.set(url, made)
  }
  return state.folders.get(url)!
}

/** Runs git in the repository's bare copy, with its token or else the user's own credentials. */
export async function runGit(repository: Repository, args: string[], run: Run = {}): Promise<Buffer> {
  const { entry, url } = repository
  const token = readSecret(entry, 'token')
  const basic = Buffer.from(`${FORGE_USERS[entry.forge ?? 'gitea']}:${token}`).toString('base64')
  const options = Object.entries({
    'core.hooksPath': '/dev/null',
    'gc.auto': '0',
    'maintenance.auto': 'false',
    // One pack, so that the cap on a file's size bounds a fetch.
    'fetch.unpackLimit': '1',
    ...(token && {
      'http.extraHeader': `Authorization: Basic ${basic}`,
      'http.followRedirects': 'false',
      'credential.helper': '',
    }),
  })
  const env = {
    ...process.env,
    ...Object.fromEntries(
      options.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
    GIT_CONFIG_COUNT: String(options.length),
    GIT_DIR: await bareFolder(repository),
    GIT_ALLOW_PROTOCOL: 'https:http:ssh:file',
    GIT_TERMINAL_PROMPT: '0',
    LC_ALL: 'C',
    ...run.env,
  }
  const { ok, stdout, stderr } = await runProgram('git', args, { seconds: 120, ...run, env })
  if (ok) return stdout
  const cause = explainFailure(stderr, Boolean(token))
  throw new Problem(503, 'git-failed', `git ${args[0]} failed for ${url}: ${cause}`, { cause: stderr })
}

function explainFailure(stderr: string, hasToken: boolean): string {
  // Turned away, git says only that it could not ask for a name.
  if (/^fatal: could not read (Username|Password)/m.test(stderr))
    return hasToken ? 'its token was not accepted' : 'it needs a token or your git credentials'
  const fatal = /^(?:fatal|error): (.*)$/m.exec(stderr)
  if (!fatal) return 'it gave no reason'
  if (!fatal[1]!.startsWith('Could not read from remote')) return fatal[1]!
  // ssh, or the forge behind it, has just said why.
  const earlier = stderr
    .slice(0, fatal.index)
    .replace(/^remote:/gm, '')
    .split('\n')
  return earlier.findLast((line) => /\w/.test(line))?.trim() ?? fatal[1]!
}

/** The remote's branches and tags as they are now. Returns the way to look up what a reconciler calls a revision. */
export async function readHeads(repository: Repository): Promise<(ref?: string) => Head> {
  const patterns = ['HEAD', 'refs/heads/*', 'refs/tags/*']
  const listing = String(
    await runGit(repository, ['ls-remote', '--symref', '--', repository.url, ...patterns], { seconds: 20 }),
  )
  const commits = new Map(
    [...listing.matchAll(/^([\da-f]+)\t(.+?)(\^\{\})?$/gm)].map(([, commit, name]) => [name!, commit!]),
  )
  const initial = /^ref: (\S+)\tHEAD$/m.exec(listing)?.[1] ?? 'HEAD'
  return (ref = initial) => {
    const name = [ref, `refs/heads/${ref}`, `refs/tags/${ref}`].find((candidate) => commits.has(candidate))
    if (name) return { commit: commits.get(name)!, branch: /^refs\/heads\/(.+)$/.exec(name)?.[1] }
    if (/^[\da-f]{40}$/.test(ref)) return { commit: ref }
    if (/^[\da-f]{7,}$|^refs\/tags\/|[*^~<>]|\.x$/.test(ref)) throw pinned(repository, ref)
    throw refusal('no-branch', `${repository.url} has no branch ${ref.replace('refs/heads/', '')}.`)
  }
}

export function pinned({ url }: Repository, ref: string): Problem {
  return refusal(
    'pinned',
    `The app is pinned to ${ref.replace('refs/tags/', '')} of ${url}, so a new commit would not reach it.`,
  )
}

async function readTree(repository: Repository, commit: string): Promise<Checkout['files']> {
  await runGit(repository, [
    'fetch',
    '--quiet',
    '--depth=1',
    '--no-tags',
    '--no-recurse-submodules',
    '--',
    repository.url,
    commit,
  ])
  const listing = String(await runGit(repository, ['ls-tree', '-r', '-l', '-z', commit]))
  const entries = [...listing.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]+)\0/g)].map(([, mode, id, size, path]) => ({
    mode: mode!,
    id,
    size: Number(size),
    path: path!,
  }))
  const wanted = entries.filter(
    ({ mode, size, path }) => mode.startsWith('100') && size <= MAX_FILE_BYTES && !MEDIA.test(path),
  )
  if (wanted.reduce((sum, { size }) => sum + size, 0) > MAX_TREE_BYTES) {
    throw refusal('over-limit', `${repository.url} holds over ${MAX_TREE_BYTES / MIB} MiB of files.`)
  }
  const input = wanted.map(({ id }) => `${id}\n`).join('')
  const blobs = await runGit(repository, ['cat-file', '--batch'], { input, maxBytes: 2 * MAX_TREE_BYTES })
  const files = new Map<string, Buffer | null>(entries.map(({ path }) => [path, null]))
  let offset = 0
  for (const { path, size } of wanted) {
    const start = blobs.indexOf('\n', offset) + 1
    files.set(path, blobs.subarray(start, start + size))
    offset = start + size + 1
  }
  return files
}

export async function checkOut(repository: Repository, head: Head): Promise<Checkout> {
  const key = `${repository.url} ${head.commit}`
  // Two shallow fetches into one folder would fail on its lock.
  const turn = (state.fetches.get(repository.url) ?? Promise.resolve()).then(async () => {
    const files = state.trees.get(key) ?? (await readTree(repository, head.commit))
    state.trees.set(key, files)
    return files
  })
  state.fetches.set(
    repository.url,
    turn.then(
      () => {},
      () => {},
    ),
  )
  return { ...head, repository, files: await turn }
}
