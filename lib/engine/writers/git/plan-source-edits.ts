import { dequal } from 'dequal'
import {
  contestedChanges,
  checkDrift,
  divideCreate,
  findHiddenValues,
  isAbsent,
  isSecretStep,
  livePointer,
  narrowStep,
  stepChanges,
} from '@/lib/core/features/sources/divide-step'
import {
  at,
  describeKeys,
  diffValues,
  type FieldChange,
  type Path,
  readField,
} from '@/lib/core/features/sources/field-changes'
import { findIgnoredFields, findSource, findWatchedSource, listSources } from '@/lib/core/features/sources/find-source'
import type { Facts } from '@/lib/core/model/facts'
import { type KubeObject, nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import { consent, type CreateStep, notice, type PatchStep, type Warning, type WriteStep } from '@/lib/core/model/plan'
import { isRecord, pointer, withValues } from '@/lib/core/model/pointer'
import { isProblem } from '@/lib/core/model/problem'
import { isWithin, objectKey, type Refusal, refusal, type Source } from '@/lib/core/model/source'
import { listed } from '@/lib/core/model/words'
import type { Config } from '@/lib/engine/runtime/config'
import { RELEASE_VERSION, type Upgrade } from '@/lib/engine/writers/helm/release'
import { type Commit, toCommits } from './file-edits'
import { compareRenders, type Goal, isReached, isSameSource, listEffects, Prover } from './proof'
import { Renderer, UNCHANGED } from './render'
import { Search, type Solution } from './search'

type Reader = <T>(work: (facts: Facts) => T) => Promise<T>

export interface SourceRequest {
  steps: WriteStep[]
  config: Pick<Config, 'git' | 'charts'>
  /** Reads the cluster for the steps' own sources: `(work) => readFacts(caller, work)`. */
  read: Reader
  /** Lists the other apps, to check them. In team mode use the portal's account, so that none is missed. */
  readAll?: Reader
  /** Whether the caller may, with consent, also change an object outside the step's namespace. */
  mayAffect(object: ObjectRef): Promise<boolean>
  /** For a create: the object whose source takes the new one, or else the Application or Kustomization that does. */
  home?(step: CreateStep): { beside: KubeObject } | { holder: ObjectRef } | undefined
  /** Also write fields that the source lacks, as `via: git` asks. By default they are left to the cluster. */
  addAbsent?: boolean
}

/** What may be shown of a source. */
export interface SourceName {
  reconciler: Source['reconciler']
  name: string
  holder: ObjectRef
}

export type Route = { step: WriteStep } & (
  | /** Nothing would put it back, so it needs no consent on a reconciler's account. */
    { to: 'live'; why: 'no-source' | 'left-alone' | 'secret' }
    /** Only a live write is left, with today's warning. */
  | { to: 'refused'; reason: Refusal }
  | {
      to: 'source'
      /** Its source, then each source above that was edited for it. */
      chain: SourceName[]
      /** The files that it changes. None if the source already agrees, or if it ends in `patches` or `upgrades`. */
      files: { url: string; branch: string; path: string }[]
      /** To write live once the source has synced: Trimtab's notes, ignored fields, a delete that nothing prunes. */
      rest?: WriteStep
    }
)

export interface SourceEdits {
  /** One for each step, in their order. */
  routes: Route[]
  /** One for each branch, holding the edits of all steps. */
  commits: Commit[]
  /** Where a chain ends in the cluster, at an Application, HelmRelease or ConfigMap that no source holds. */
  patches: PatchStep[]
  upgrades: Upgrade[]
  warnings: Warning[]
  /** How many times helm or kustomize ran. */
  renders: number
}

function toName({ reconciler, name, holder }: Source): SourceName {
  return { reconciler, name, holder: refOf(holder) }
}

/** The changes as writes by plain keys, with a list taken whole. */
function toWrites(before: unknown, after: unknown): { path: Path; value?: unknown }[] {
  const paths = diffValues(before, after).map(({ keys }) => {
    const list = keys.findIndex((key) => typeof key !== 'string')
    return (list < 0 ? keys : keys.slice(0, list)) as string[]
  })
  // A null is kept, since it takes away a chart's default.
  const read = (path: string[]): unknown =>
    (at(after, path.slice(0, -1)) as Record<string, unknown> | undefined)?.[path.at(-1)!]
  return [
    ...new Map(
      [...paths, ...findNulls(before, after)].map((path) => [pointer(...path), { path, value: read(path) }]),
    ).values(),
  ]
}

function findNulls(before: unknown, after: unknown, path: string[] = []): string[][] {
  if (after === null) return before === null ? [] : [path]
  if (!isRecord(after)) return []
  return Object.entries(after).flatMap(([key, value]) =>
    findNulls(isRecord(before) ? before[key] : undefined, value, [...path, key]),
  )
}

class Planner {
  solution: Solution = { draft: UNCHANGED, goals: [], effects: [], carried: [], generated: [] }
  readonly warnings: Warning[] = []
  private readonly sources: Source[] = []
  private readonly prover: Prover

  constructor(
    private readonly request: SourceRequest,
    readonly renderer: Renderer,
    private readonly known: Source[],
  ) {
    this.prover = new Prover(renderer, known)
  }

  private async findStepSource(step: WriteStep): Promise<Source | undefined> {
    const home = step.verb === 'create' ? this.request.home?.(step) : { beside: step.object }
    if (!home) return undefined
    const namespace = step.object.metadata.namespace ?? ''
    const source = await this.request.read((facts) =>
      'beside' in home ? findSource(facts, home.beside) : findWatchedSource(facts, home.holder, namespace),
    )
    // One copy of each, so that its files are opened once.
    const earlier = source && this.sources.find((other) => isSameSource(source, other))
    if (source && !earlier) this.sources.push(source)
    return earlier ?? source
  }

  async route(step: WriteStep): Promise<Route> {
    const { object } = step
    if (step.verb === 'create' && isSecretStep(step)) return { step, to: 'live', why: 'secret' }
    if (step.verb === 'patch' && contestedChanges(step, []).length === 0) return { step, to: 'live', why: 'left-alone' }
    const source = await this.findStepSource(step)
    if (!source) return { step, to: 'live', why: 'no-source' }
    const ignored = await this.request.read((facts) => findIgnoredFields(facts, source, object))
    let changes: FieldChange[] = step.verb === 'patch' ? contestedChanges(step, ignored) : []
    if (step.verb === 'patch' && changes.length === 0) return { step, to: 'live', why: 'left-alone' }

    const search = new Search(
      { ...this.request, renderer: this.renderer, prover: this.prover },
      object.metadata.namespace ?? object.metadata.name,
    )
    const baseline = await search.readBaseline(source)
    let manifest = object
    let rest: WriteStep | undefined
    if (step.verb === 'create') {
      ;({ manifest, rest } = divideCreate(step))
      changes = diffValues({}, withValues(manifest, { '/metadata/namespace': undefined }))
    } else if (step.verb === 'delete') {
      // Without a list of objects, only the render ties this one to its source.
      if (!source.inventory) search.findRendered(source, baseline, object)
      const marks = Object.entries({ ...object.metadata.labels, ...object.metadata.annotations }).join('\n')
      if (!source.prunes || /Prune=false|\/prune,disabled|resource-policy,keep/.test(marks)) rest = step
    } else {
      const rendered = search.findRendered(source, baseline, object)
      const replaces =
        source.replaces || /Replace=true/.test(object.metadata.annotations?.['argocd.argoproj.io/sync-options'] ?? '')
      const onlyAbsent = changes.every((change) => isAbsent(rendered, change))
      changes = changes.filter(({ keys, after }) => after !== undefined || readField(rendered, keys) !== undefined)
      if (changes.length === 0 || (onlyAbsent && !replaces && !this.request.addAbsent))
        return { step, to: 'live', why: 'left-alone' }
      for (const change of changes) checkDrift(object, rendered, change, source.name)
      rest = narrowStep(
        step,
        stepChanges(step).filter(({ keys }) => !changes.some((change) => dequal(change.keys, keys))),
      )
    }
    const { env, secret } = findHiddenValues(object.kind, changes)
    if (secret.length > 0 || (step.verb === 'patch' && isSecretStep(step))) {
      throw refusal('secret', `This would put a secret value of ${nameOf(object)} in the source of ${source.name}.`)
    }

    const goal: Goal = { source, verb: step.verb, object: manifest, changes }
    const before = this.solution
    const solution = await search.reach(goal, before)
    for (const earlier of before.goals.filter((one) => solution.goals.includes(one))) {
      if (isReached(earlier, await this.renderer.render(earlier.source, solution.draft))) continue
      throw refusal(
        'conflict',
        `${nameOf(object)} and ${nameOf(earlier.object)} share a value, and cannot both be as asked.`,
      )
    }
    // Also where no edit was needed: an earlier step's side effect may be what this one asks for.
    this.solution = {
      ...solution,
      effects: [...(await this.prover.findSideEffects(solution.draft, solution.goals)), ...solution.generated],
    }

    if (env.length > 0) {
      const where =
        source.reconciler === 'helm'
          ? "the release's values"
          : 'the source, where anyone who can read it or its history sees them'
      this.warnings.push(consent('env-in-git', `Env values of ${nameOf(object)} are written to ${where}.`))
    }
    const overlooked = changes.find((change) => ignored.some(({ path }) => isWithin(livePointer(object, change), path)))
    if (overlooked) {
      this.warnings.push(
        notice(
          'ignored-difference',
          `${source.name} ignores differences in ${describeKeys(overlooked.keys)}, so this alone starts no sync.`,
        ),
      )
    }
    const above = solution.goals.filter((one) => one !== goal && !before.goals.includes(one))
    const files = solution.draft.files.filter((file) => !before.draft.files.includes(file))
    return {
      step,
      to: 'source',
      chain: [source, ...above.map((one) => one.source)].map(toName),
      files: files.map(({ checkout, path }) => ({ url: checkout.repository.url, branch: checkout.branch!, path })),
      rest,
    }
  }

  async listUpgrades(): Promise<Upgrade[]> {
    const { renderer, solution } = this
    const upgrades: Upgrade[] = []
    for (const source of new Map(solution.goals.map(({ source }) => [objectKey(source.holder), source])).values()) {
      const [open] = await renderer.open(source)
      const release = open?.tool === 'helm' && open.input.release
      if (!release || solution.draft.object(release.object) === release.object) continue
      const hooks = [...(await renderer.render(source, solution.draft)).values()].flatMap((object) => {
        const events = object.metadata.annotations?.['helm.sh/hook']?.match(/(pre|post)-upgrade/g)
        return events ? [`${nameOf(object)} (${events.join(', ')})`] : []
      })
      const { name, namespace = '' } = release.object.metadata
      const values = toWrites(release.object.spec, solution.draft.object(release.object).spec)
      upgrades.push({ name, namespace, revision: release.record.version, values, hooks })
      if (hooks.length > 0)
        this.warnings.push(consent('helm-hooks', `Upgrading ${source.name} runs its hooks: ${listed(hooks)}.`))
      const noisy = new Set(
        compareRenders(await renderer.render(source), await renderer.renderAgain(source)).map(({ object }) =>
          object.kind === 'Secret' ? nameOf(object) : `a ${object.kind}`,
        ),
      )
      if (noisy.size === 0) continue
      const message = `The chart of ${source.name} makes up new values for ${listed([...noisy])} on each render. Unless it looks up the old ones, an upgrade replaces them.`
      this.warnings.push(consent('helm-regenerates', message))
    }
    return upgrades
  }

  /** Every value that a review hides, in the edited apps before and after. */
  async listSecrets(): Promise<string[]> {
    const { goals, draft } = this.solution
    const sources = [...new Set(goals.map(({ source }) => source))]
    const renders = await Promise.all(
      sources.flatMap((source) => [this.renderer.render(source), this.renderer.render(source, draft)]),
    )
    const objects = [...new Set(renders.flatMap((render) => [...render.values()]))].filter(
      ({ kind }) => kind !== 'CustomResourceDefinition',
    )
    return objects.flatMap((object) => {
      const { env, secret } = findHiddenValues(object.kind, [{ keys: [], after: object }])
      const decoded = object.kind === 'Secret' ? secret.map((value) => Buffer.from(value, 'base64').toString()) : []
      return [...env, ...secret, ...decoded]
    })
  }
}

/**
 * Turns Kubernetes steps into proved edits of their sources. It writes nothing. Each step that can be made goes into
 * one set of edits, so a caller that wants all or nothing must check the routes for a refusal.
 */
export async function planSourceEdits(request: SourceRequest): Promise<SourceEdits> {
  const { sources, complete } = await (request.readAll ?? request.read)(listSources)
  const capabilities = await request.read(({ minor, resources }) => ({
    kubeVersion: `1.${minor}.0`,
    apiVersions: [
      ...new Set(resources.flatMap(({ apiVersion, kind }) => [apiVersion, `${apiVersion}/${kind}`])),
    ].sort(),
  }))
  const planner = new Planner(request, new Renderer(request.config, capabilities), sources)
  const routes = new Map<WriteStep, Route>()
  // Creates and deletes first: a chart's switch for an autoscaler also takes the count out of its workload.
  for (const step of request.steps.toSorted((a, b) => Number(a.verb === 'patch') - Number(b.verb === 'patch'))) {
    try {
      routes.set(step, await planner.route(step))
    } catch (error) {
      if (!isProblem(error) || error.status === 401) throw error
      routes.set(step, { step, to: 'refused', reason: { code: error.code, message: error.message } })
    }
  }

  const { draft, effects, carried } = planner.solution
  const upgrades = await planner.listUpgrades()
  const lines = listEffects(effects)
  if (!complete && draft.files.length > 0)
    lines.push('apps that Trimtab may not list could be built from the same files')
  const patches = [...draft.objects]
    .filter(([key, { before }]) => !carried.includes(key) && before.apiVersion !== RELEASE_VERSION)
    .map(([, { before, after }]): PatchStep => ({
      verb: 'patch',
      object: before,
      edits: Object.fromEntries(toWrites(before, after).map(({ path, value }) => [pointer(...path), value])),
    }))
  return {
    routes: request.steps.map((step) => routes.get(step)!),
    commits: toCommits(draft, draft.files.length > 0 ? await planner.listSecrets() : []),
    patches,
    upgrades,
    warnings: [
      ...(lines.length > 0 ? [consent('side-effects', `This changes more than was asked: ${lines.join('; ')}.`)] : []),
      ...planner.warnings,
    ],
    renders: planner.renderer.runs,
  }
}
