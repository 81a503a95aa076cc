import { hash } from 'node:crypto'
import { isProblem, Problem } from '@/lib/core/model/problem'
import { runProgram, withFiles } from '@/lib/engine/programs/run'
import { checkOut, readHeads, type Repository, runGit } from './checkout'
import type { Commit } from './file-edits'

// Makes and pushes commits, with no work tree and never by force.

export interface Signature {
  user: string
  message: string
}

const ANCESTRY_DEPTH = 200

export function digestFiles({ files }: Commit): string {
  return hash('sha256', JSON.stringify(files.map(({ path, content }) => [path, content])))
}

/** Undefined if there is no such branch. */
export async function readBranch(repository: Repository, branch: string): Promise<string | undefined> {
  const find = await readHeads(repository)
  try {
    return find(`refs/heads/${branch}`).commit
  } catch (error) {
    if (!isProblem(error)) throw error
    return undefined
  }
}

function identify(user: string): string {
  const name = user.replace(/[<>\p{Cc}]/gu, '').trim() || 'unknown'
  return `${name} <${/[^\s:#]+@[^\s:]+$/.exec(name)?.[0] ?? 'noreply@trimtab.invalid'}>`
}

/** The edits on top of their base. With `replaces`, that commit is a second parent, so its branch only moves forward. */
export async function makeCommit(
  { repository, base, files }: Commit,
  { user, message }: Signature,
  replaces?: string,
): Promise<string> {
  if (replaces) await checkOut(repository, { commit: replaces })
  const paths = files.map(({ path }) => path)
  const listing = String(
    await runGit(repository, ['ls-tree', '-z', base, '--', ...paths], { env: { GIT_LITERAL_PATHSPECS: '1' } }),
  )
  const modes = new Map([...listing.matchAll(/(\d+) \w+ \w+\t([^\0]+)\0/g)].map(([, mode, path]) => [path, mode]))
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`
  const time = `${Math.floor(Date.now() / 1000)} +0000`
  const script = [
    `commit refs/trimtab/${crypto.randomUUID()}`,
    'mark :1',
    `author ${identify(user)} ${time}`,
    `committer ${identify('Trimtab')} ${time}`,
    data(message),
    `from ${base}`,
    ...(replaces ? [`merge ${replaces}`] : []),
    ...files.map(({ path, content }) =>
      content === undefined
        ? `D ${JSON.stringify(path)}`
        : `M ${modes.get(path) ?? '100644'} inline ${JSON.stringify(path)}\n${data(content)}`,
    ),
    '',
    'get-mark :1',
    '',
  ]
  return String(await runGit(repository, ['fast-import', '--quiet'], { input: script.join('\n') })).trim()
}

/** False if the branch is no longer at `from`. A 503 means that the outcome is unknown. */
export async function pushCommit(repository: Repository, id: string, branch: string, from?: string): Promise<boolean> {
  try {
    await runGit(repository, ['push', '--quiet', '--no-verify', '--', repository.url, `${id}:refs/heads/${branch}`])
    return true
  } catch (error) {
    const head = await readBranch(repository, branch)
    if (head !== from || !isProblem(error)) return head === id
    const why = /\[remote rejected\].*\((.+)\)/.exec(String(error.cause))?.[1] ?? error.message
    throw new Problem(409, 'push-refused', `${repository.url} refused the push to ${branch}: ${why}.`)
  }
}

/** Which of these revisions hold a commit of the branch. One that is not among its latest commits does not. */
export function findDescendants(
  repository: Repository,
  branch: string,
  id: string,
  revisions: string[],
): Promise<Record<string, boolean>> {
  // A folder of its own, since the shared one is shallow.
  return withFiles(new Map(), async (folder) => {
    await runProgram('git', ['init', '--bare', '--template=', folder])
    const git = async (...args: string[]): Promise<string> =>
      String(await runGit(repository, args, { env: { GIT_DIR: folder } }))
    await git(
      'fetch',
      '--quiet',
      `--depth=${ANCESTRY_DEPTH}`,
      '--no-tags',
      '--',
      repository.url,
      `refs/heads/${branch}`,
    )
    const lines = (await git('rev-list', '--parents', '--topo-order', '--reverse', 'FETCH_HEAD')).trim().split('\n')
    const history = lines.map((line) => line.split(' '))
    // The commit was merged, so if it lies deeper than this, or a rebase renamed it, at least the head holds it.
    const holding = new Set([id, history.at(-1)![0]])
    for (const [own, ...parents] of history) if (parents.some((parent) => holding.has(parent))) holding.add(own)
    return Object.fromEntries(revisions.map((revision) => [revision, holding.has(revision)]))
  })
}
