import { describeCommit } from '@/lib/core/features/changes/commit-text'
import { explainDenial } from '@/lib/core/features/changes/control'
import { invertStep } from '@/lib/core/features/changes/undo'
import type { ChangeRecord } from '@/lib/core/model/change'
import type { CommitRecord } from '@/lib/core/model/delivery'
import { requiredPermission } from '@/lib/core/model/fields'
import { kindOf } from '@/lib/core/model/kinds'
import { nameOf } from '@/lib/core/model/objects'
import { isProblem, Problem } from '@/lib/core/model/problem'
import { matchRepository } from '@/lib/core/model/repository'
import { can } from '@/lib/engine/readers/kube/access'
import { openForge, type Pull } from '@/lib/engine/writers/forges/forge'
import { dryRun } from '@/lib/engine/writers/kube/dry-run'
import type { Sources, Writer } from '@/lib/engine/writers/writer'
import { findRepository } from './checkout'
import { digestFiles, makeCommit, pushCommit, readBranch } from './commits'
import type { Commit } from './file-edits'

/** The edits on today's head of the branch; undefined if it needs none any more. */
export type Replan = () => Promise<Commit | undefined>

const PUSH_ATTEMPTS = 4

export function gitWriter({ config }: Sources): Writer {
  return {
    // The merge is the approval of a pull request. A push has none, so it takes the right to make that write.
    authorize(facts, steps, recorded) {
      const isProposed = recorded.map(
        ({ source }) => matchRepository(config().git, source?.repository ?? '')?.entry.mode === 'pull-request',
      )
      const unread = steps.find(({ object }, index) => {
        const { namespace, name } = object.metadata
        return isProposed[index] && !facts.can({ verb: 'get', kind: kindOf(object), namespace, name })
      })
      if (unread) return `You may not read ${nameOf(unread.object)}, so you cannot propose a change to it.`
      return explainDenial(
        facts,
        steps.filter((_, index) => !isProposed[index]),
      )
    },
    // A render has proved it. The API server can still tell whether it would take the result.
    preview: async (caller, step) => ((await can(caller, requiredPermission(step))) ? dryRun(caller, step) : []),
    // Planning again finds what the branch already has, and `sendCommit` finds its pull request.
    observe: async (_, step) => ({ ...step, state: 'pending' }),
    invert: invertStep,
  }
}

/** One name for each change and target, so that a retry meets its own branch. */
function branchFor({ id, delivery }: ChangeRecord, { repository, branch }: CommitRecord): string {
  const isAlone = delivery!.commits.filter((other) => other.repository === repository).length === 1
  return `trimtab/${id}${isAlone ? '' : `-${branch}`}`
}

function sign(
  { origin }: Sources,
  record: ChangeRecord,
  { repository }: CommitRecord,
): { user: string; message: string; title: string; body: string } {
  const { title, body } = describeCommit(record, repository, origin())
  return { user: record.requestedBy ?? record.user, message: `${title}\n\n${body}\n`, title, body }
}

function withPull(commit: CommitRecord, { url, number, state, mergeCommit }: Pull): CommitRecord {
  const id = state === 'merged' ? (mergeCommit ?? commit.id) : commit.id
  return { ...commit, state, id, pullRequest: { url, number } }
}

/** Pushes a commit, or opens its pull request. Sent twice, it does neither twice. */
export async function sendCommit(
  sources: Sources,
  record: ChangeRecord,
  commit: CommitRecord,
  planned: Commit | undefined,
  replan: Replan,
): Promise<CommitRecord> {
  const repository = findRepository(sources.config().git, commit.repository)
  const text = sign(sources, record, commit)
  for (let attempt = 1; attempt <= PUSH_ATTEMPTS; attempt++) {
    const edits = (attempt === 1 && planned) || (await replan())
    if (!edits) return { ...commit, state: 'merged', id: await readBranch(repository, commit.branch) }
    const proved = { ...commit, base: edits.base, digest: digestFiles(edits) }
    if (repository.entry.mode === 'push') {
      const id = await makeCommit(edits, text)
      if (await pushCommit(repository, id, commit.branch, edits.base)) return { ...proved, state: 'merged', id }
      continue
    }
    const forge = openForge(repository)
    const head = branchFor(record, commit)
    const earlier = await readBranch(repository, head)
    const found = earlier && (await forge.find(head))
    if (found) return withPull({ ...commit, id: earlier }, found)
    const id = await makeCommit(edits, text, earlier)
    if (!(await pushCommit(repository, id, head, earlier))) continue
    const pull = await forge
      .open({ head, base: commit.branch, title: text.title, body: text.body })
      .catch(async (error: unknown) => {
        // Its reply may be all that was lost.
        return (await forge.find(head).catch(() => undefined)) ?? Promise.reject(error)
      })
    return withPull({ ...proved, id }, pull)
  }
  throw new Problem(409, 'branch-busy', `${commit.branch} of ${commit.repository} keeps moving. Try again.`)
}

/** A pull request that was merged first stays merged. */
export async function closePull({ config }: Sources, commit: CommitRecord): Promise<CommitRecord> {
  if (commit.state !== 'open') return commit
  const forge = openForge(findRepository(config().git, commit.repository))
  const { number } = commit.pullRequest!
  const before = await forge.get(number)
  if (before.state !== 'open') return withPull(commit, before)
  await forge.close(number)
  return withPull(commit, await forge.get(number))
}

/** Asks after an open pull request. If its target has moved, it is proved again, and gets a commit if it needs one. */
export async function followPull(
  sources: Sources,
  record: ChangeRecord,
  commit: CommitRecord,
  replan: Replan,
): Promise<CommitRecord> {
  if (commit.state !== 'open') return commit
  const repository = findRepository(sources.config().git, commit.repository)
  // In this order, a merge between the two is not taken for a stranger's commit.
  const base = await readBranch(repository, commit.branch)
  const pull = await openForge(repository).get(commit.pullRequest!.number)
  if (pull.state !== 'open' || !base || base === commit.base) return withPull(commit, pull)
  const doubted = (why: string): CommitRecord => ({
    ...commit,
    base,
    doubt: `${commit.branch} has moved, and this was not proved again: ${why}`,
  })
  if (pull.headCommit !== commit.id) return doubted('Someone else has added to the pull request.')
  let edits: Commit | undefined
  try {
    edits = await replan()
  } catch (error) {
    if (!isProblem(error) || error.status === 503) throw error
    return doubted(error.message)
  }
  if (!edits) {
    const closed = await closePull(sources, commit)
    return closed.state === 'merged'
      ? closed
      : { ...closed, state: 'merged', id: await readBranch(repository, commit.branch) }
  }
  const proved = { ...commit, base: edits.base, digest: digestFiles(edits), doubt: undefined }
  if (proved.digest === commit.digest) return proved
  const id = await makeCommit(edits, sign(sources, record, commit), commit.id)
  return (await pushCommit(repository, id, pull.head, commit.id)) ? { ...proved, id } : commit
}
