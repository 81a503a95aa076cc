import { releaseCounts, warnOfDip } from '@/lib/core/features/autoscaling/source-counts'
import { distinctWarnings, type Prepared, recordStep } from '@/lib/core/features/changes/prepare'
import { layOut, RECONCILER_CODES, type Sourced, withoutClaims } from '@/lib/core/features/changes/route-steps'
import { deploysTo, findSource, listSources } from '@/lib/core/features/sources/find-source'
import { ignoringHolds, planHold, withoutHolds } from '@/lib/core/features/sources/holds'
import type { Delivery, Hold } from '@/lib/core/model/delivery'
import type { Facts } from '@/lib/core/model/facts'
import { isWrite, requiredPermission } from '@/lib/core/model/fields'
import { kindOf } from '@/lib/core/model/kinds'
import { type ObjectRef, refOf } from '@/lib/core/model/objects'
import { findAppKind } from '@/lib/core/model/owner'
import { notice, type Step, type WriteStep } from '@/lib/core/model/plan'
import { isProblem, Problem } from '@/lib/core/model/problem'
import { matchRepository } from '@/lib/core/model/repository'
import type { Review, Via } from '@/lib/core/model/review'
import type { Refusal, Source } from '@/lib/core/model/source'
import { listed } from '@/lib/core/model/words'
import { type Caller, watcherFor } from '@/lib/engine/caller'
import type { EngineContext } from '@/lib/engine/context'
import { can } from '@/lib/engine/readers/kube/access'
import { readFacts } from '@/lib/engine/readers/kube/read-facts'
import { withSourceAccess } from '@/lib/engine/readers/kube/read-sources'
import { digestFiles } from '@/lib/engine/writers/git/commits'
import type { Commit } from '@/lib/engine/writers/git/file-edits'
import { planSourceEdits, type Route, type SourceEdits } from '@/lib/engine/writers/git/plan-source-edits'
import type { Config, GitConfig } from '@/lib/engine/runtime/config'

// Routing: the stage of a review that turns Kubernetes steps into edits of their sources.

export interface Wish {
  via?: Via
  /** Where to go if `via` does not say. */
  otherwise?: Via
  into?: ObjectRef
}

/** All that the edits are planned from. It holds secrets. */
export interface Question {
  steps: WriteStep[]
  into?: ObjectRef
  addAbsent: boolean
}

export interface Routing extends Pick<Review, 'via' | 'whyNotGit' | 'homes'> {
  /** Present if a reconciler will have to sync it. */
  delivery?: Omit<Delivery, 'delegation'> & { question: Question; edits: Commit[]; holds: Hold[] }
}

function readSources<T>(context: EngineContext, caller: Caller, work: (facts: Facts) => T): Promise<T> {
  return readFacts(context.known(), caller, (facts) => work(ignoringHolds(facts)), withSourceAccess(caller))
}

/** A run of a job, a status and a controller's child are events in the cluster, and no source holds them. */
function mayHaveSource(step: WriteStep): boolean {
  if (step.verb === 'create') return step.object.kind !== 'Job' && !step.object.metadata.ownerReferences?.length
  return step.verb === 'delete' || !Object.keys(step.edits).every((path) => path.startsWith('/status'))
}

export function askSources(
  context: EngineContext,
  caller: Caller,
  { steps, into, addAbsent }: Question,
): Promise<SourceEdits> {
  return planSourceEdits({
    steps: steps.map((step) => ({ ...step, object: withoutHolds(step.object) })),
    config: configFor(context, caller),
    addAbsent,
    read: (work) => readSources(context, caller, work),
    readAll: (work) => readSources(context, watcherFor(caller), work),
    mayAffect: ({ namespace, name, ...object }) =>
      can(caller, { verb: 'patch', kind: kindOf(object), namespace, name }),
    home({ beside, holder = into }) {
      if (holder) return { holder }
      return beside && { beside: withoutHolds(beside) }
    },
  })
}

/** A cheap look, so that an app with no source costs no listing and no render. */
function survey(facts: Facts, steps: WriteStep[]): (Source | Refusal)[] {
  return steps.flatMap((step): (Source | Refusal)[] => {
    const object = step.verb === 'create' ? step.beside : step.object
    try {
      const source = object && findSource(facts, withoutHolds(object))
      return source ? [source] : []
    } catch (error) {
      if (!isProblem(error)) throw error
      return [{ code: error.code, message: error.message }]
    }
  })
}

/** Without the repositories that are only for other clusters. */
function configFor({ sources }: EngineContext, { cluster }: Caller): Pick<Config, 'git' | 'charts'> {
  const { git, charts } = sources.config()
  return { git: git.filter(({ clusters }) => clusters?.includes(cluster) !== false), charts }
}

/** The folders that could take a new app. */
function listHomes(git: GitConfig[], facts: Facts, namespace: string): NonNullable<Review['homes']> {
  const isOpen = (url = ''): boolean => {
    const entry = matchRepository(git, url)?.entry
    return Boolean(entry) && entry?.namespaces?.includes(namespace) !== false
  }
  return listSources(facts)
    .sources.filter((source) => !source.obstacle && deploysTo(source, namespace))
    .filter(({ builds }) => builds.some(({ folder, tool }) => tool !== 'helm' && isOpen(folder?.url)))
    .map(({ name, holder }) => ({ name, holder: refOf(holder) }))
}

function toSourced(route: Extract<Route, { to: 'source' }>, { commits }: SourceEdits, earlier?: Sourced): Sourced {
  const { step, chain, files, rest } = route
  const { reconciler, name, holder } = chain[0]!
  if (reconciler === 'helm') return { writer: 'helm', rest }
  const commit = commits.find(
    ({ repository, branch }) => repository.url === files[0]?.url && branch === files[0].branch,
  )
  const own = commit?.files.filter(({ path }) => files.some((file) => file.path === path)) ?? []
  // With no file of its own, it is made by another step's edit.
  const source = commit
    ? {
        repository: commit.repository.url,
        branch: commit.branch,
        files: own.map(({ path, line, diff }) => ({ path, line, diff })),
      }
    : earlier?.source && { ...earlier.source, files: [] }
  const sync = {
    name,
    holder,
    reader: commit && chain.at(-1)!.holder,
    unpruned: rest?.verb === 'delete' || undefined,
    generation: step.object.metadata.generation,
  }
  return { writer: 'git', source, sync, rest }
}

function describeEdits({ commits, upgrades }: SourceEdits, holds: Hold[]): string[] {
  const held = [...new Set(holds.map(({ reconciler }) => reconciler))]
  return [
    ...commits.map(({ repository, branch }) =>
      repository.entry.mode === 'push'
        ? `A commit is pushed to ${branch} of ${repository.url}.`
        : `A pull request is opened against ${branch} of ${repository.url}.`,
    ),
    ...upgrades.map(
      ({ name, values }) => `helm upgrade sets ${listed(values.map(({ path }) => path.join('.')))} of release ${name}.`,
    ),
    ...(held.length > 0 ? [`Trimtab holds off ${listed(held)} until Git agrees or the pull request is closed.`] : []),
  ]
}

/** All or nothing: if one step cannot go to its source, every step is written live, with today's warnings. */
export async function routePlan<Plan extends Prepared>(
  context: EngineContext,
  caller: Caller,
  plan: Plan,
  wish: Wish,
): Promise<Plan & Routing> {
  const { git, charts } = configFor(context, caller)
  const { into } = wish
  const asked = wish.via ?? (into && 'git')
  const wanted = asked ?? wish.otherwise ?? 'git'
  const steps = plan.steps.filter(isWrite).filter(mayHaveSource)
  const isClaimed = plan.warnings.some(({ code }) => RECONCILER_CODES.includes(code))
  const live: Plan & Routing = { ...plan, via: isClaimed || asked ? 'live' : undefined }
  const refuse = ({ code, message }: Refusal): Plan & Routing => {
    if (asked) throw new Problem(409, code, `${message} It can still be written live.`, { field: 'via' })
    const warning = notice(code, `This cannot go to its source. ${message}`)
    return { ...live, via: 'live', whyNotGit: message, warnings: [...plan.warnings, warning] }
  }
  if (steps.length === 0) return plan
  const isNew = !plan.subject.metadata.uid && steps.some(({ verb }) => verb === 'create')
  const homes =
    isNew && git.length > 0
      ? await readSources(context, caller, (facts) => listHomes(git, facts, plan.subject.metadata.namespace ?? ''))
      : []
  if (homes.length > 0) live.homes = homes
  if (wanted === 'live') return live
  const isChosen = Boolean(asked ?? wish.otherwise)
  if (!isChosen && git.length + charts.length === 0) {
    const isRelease = plan.warnings.some(({ code }) => code === 'helm')
    return isClaimed && !isRelease
      ? { ...live, whyNotGit: 'No repository is under "git" in Trimtab’s configuration.' }
      : live
  }

  const { found, isOperated, counts } = await readSources(context, caller, (facts) => ({
    found: survey(facts, steps),
    counts: wanted === 'git' ? releaseCounts(facts, steps) : [],
    isOperated: steps.some(({ verb, object }) => verb === 'patch' && findAppKind(facts, object)),
  }))
  if (found.length === 0 && !into && !steps.some((step) => step.verb === 'create' && step.holder)) {
    // A step that only Trimtab's notes or a pod take part in has nowhere else to go.
    if (asked !== 'git') return { ...live, via: isClaimed ? 'live' : undefined }
    return refuse({ code: 'no-source', message: 'No Argo CD, Flux or Helm source holds what this changes.' })
  }
  // A plain release has no repository, so it is upgraded unasked only where charts are configured.
  const isPlainRelease = found.length > 0 && found.every((one) => 'reconciler' in one && one.reconciler === 'helm')
  if (!isChosen && isPlainRelease && charts.length === 0) return live

  // An operator's resource is where its settings are meant to be kept, also those that it has left to defaults.
  const asking = { steps: [...steps, ...counts], into, addAbsent: Boolean(asked) || isOperated }
  const edits = await askSources(context, caller, asking)
  const refused = edits.routes.slice(0, steps.length).find((route) => route.to === 'refused')
  if (refused) return refuse(refused.reason)
  // A count that cannot be taken out keeps its warning, and stops nothing.
  const freed = counts.filter((_, index) => edits.routes[steps.length + index]!.to === 'source')
  const question = { ...asking, steps: [...steps, ...freed] }
  const settled = asking.steps.filter((_, index) => {
    const route = edits.routes[index]!
    return route.to === 'source' || (route.to === 'live' && route.why === 'left-alone')
  })
  const kept = withoutClaims(plan.warnings, settled, plan.steps)
  const { commits, patches, upgrades } = edits
  // The source says nothing of these fields, or says just this, so nothing will put them back.
  if (commits.length + patches.length + upgrades.length === 0) return { ...live, warnings: kept }

  const sourced = new Map<Step, Sourced>()
  const withFile = edits.routes.flatMap((route) =>
    route.to === 'source' && route.files.length > 0 ? toSourced(route, edits) : [],
  )
  for (const [index, route] of edits.routes.entries()) {
    if (route.to !== 'source') continue
    const sibling = withFile.find(({ sync }) => sync?.name === route.chain[0]!.name)
    const found = toSourced(route, edits, patches.length === 0 ? sibling : undefined)
    // The cluster always has a count, so it cannot show that one has left the source.
    sourced.set(asking.steps[index]!, index < steps.length ? found : { ...found, sync: undefined })
  }
  const whole = {
    ...plan,
    steps: [...plan.steps, ...freed],
    recordSteps: [...plan.recordSteps, ...freed.map((step) => ({ ...recordStep(step), derived: true }))],
  }
  const via = wanted === 'both' && commits.length > 0 ? 'both' : 'git'
  const synced = steps.filter((step) => sourced.get(step)?.writer === 'git')
  const awaitsMerge = commits.some(({ repository }) => repository.entry.mode === 'pull-request')
  const key = crypto.randomUUID().slice(0, 8)
  const { laid, holds } = await readFacts(
    context.known(),
    caller,
    (facts) => {
      const hold = planHold(facts, via === 'both' ? synced : [], key)
      const may = (step: WriteStep): boolean => facts.can(requiredPermission(step))
      return { holds: hold.holds, laid: layOut(whole, { via, sourced, patches, holds: hold.steps, awaitsMerge, may }) }
    },
    withSourceAccess(caller),
  )
  const firstOfHelm = laid.recordSteps.findIndex(({ writer }) => writer === 'helm')
  const pending = commits.map((commit) => ({
    repository: commit.repository.url,
    branch: commit.branch,
    state: 'pending' as const,
    base: commit.base,
    digest: digestFiles(commit),
  }))
  return {
    ...live,
    via,
    steps: laid.steps.map((step, index) => (index === firstOfHelm ? { ...step, upgrades } : step)),
    recordSteps: laid.recordSteps,
    warnings: distinctWarnings([...edits.warnings, ...laid.warnings, ...freed.flatMap(warnOfDip), ...kept]),
    effects: [...describeEdits(edits, holds), ...(plan.effects ?? [])],
    delivery: synced.length > 0 ? { via, commits: pending, question, edits: commits, holds } : undefined,
  }
}
