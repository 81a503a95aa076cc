import { dequal } from 'dequal'
import { checkDrift } from '@/lib/core/features/sources/divide-step'
import {
  applyChanges,
  describeKeys,
  diffValues,
  type FieldChange,
  isMade,
} from '@/lib/core/features/sources/field-changes'
import { findSource } from '@/lib/core/features/sources/find-source'
import type { Facts } from '@/lib/core/model/facts'
import { type KubeObject, nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import { ask } from '@/lib/core/model/owner'
import { isProblem, type Problem } from '@/lib/core/model/problem'
import { objectKey, RECONCILER_NAMESPACES, refusal, type Source } from '@/lib/core/model/source'
import { RELEASE_VERSION } from '@/lib/engine/writers/helm/release'
import { templateJob } from '@/lib/engine/writers/helm/template'
import type { Probe } from '@/lib/engine/writers/helm/find-values'
import { ValueSearch } from '@/lib/engine/writers/helm/value-candidates'
import { findRepository } from './checkout'
import { type Candidate, type Draft, encrypted, isEncrypted } from './draft'
import { changeCandidates, createCandidates, deleteCandidates, settingCandidates } from './folder-candidates'
import { compareRenders, type Goal, isReached, type Prover, type SideEffect, withoutNoise } from './proof'
import { parseManifests, type Render, type Renderer, renderKey } from './render'

// Tries candidates until one renders as wanted, and follows an edit of a reconciler's object to that object's source.

/** A draft, with all that it has been proved to do. */
export interface Solution {
  draft: Draft
  goals: Goal[]
  effects: SideEffect[]
  /** The edited objects that have a source of their own, or a generator, by `objectKey`. The rest are patched live. */
  carried: string[]
  /** The effects that no render shows: on the other Applications of an ApplicationSet. */
  generated: SideEffect[]
}

export interface SearchParts {
  renderer: Renderer
  prover: Prover
  read<T>(work: (facts: Facts) => T): Promise<T>
  mayAffect(object: ObjectRef): Promise<boolean>
}

const MAX_CHAIN = 6
const MAX_TRIES = 16

function weigh({ effects }: Solution): number {
  return effects.reduce((sum, { elsewhere }) => sum + (elsewhere ? 1000 : 1), 0)
}

/** The search for one step, whose object is in `namespace`. */
export class Search {
  constructor(
    private readonly parts: SearchParts,
    private readonly namespace: string,
  ) {}

  /** Nothing is fetched for a namespace, or for a reconciler's object, that its repository is not configured for. */
  private checkAccess({ builds, holder, name }: Source): void {
    const locations = builds.flatMap(({ folder, helm }) => [
      folder,
      ...(helm?.layers ?? []).map((layer) => ('file' in layer ? layer.file : undefined)),
    ])
    for (const location of locations) {
      if (!location?.url) continue
      const { entry, url } = findRepository(this.parts.renderer.config.git, location.url)
      const home = holder.metadata.namespace ?? ''
      const barred = [this.namespace, ...(RECONCILER_NAMESPACES.includes(home) ? [] : [home])].find(
        (one) => entry.namespaces?.includes(one) === false,
      )
      if (barred !== undefined)
        throw refusal('not-permitted', `${name} reads ${url}, which is not configured for the namespace ${barred}.`)
    }
  }

  /** The source as it is, once it is known to be one that may be changed. */
  async readBaseline(source: Source): Promise<Render> {
    const { renderer } = this.parts
    if (!source.obstacle) this.checkAccess(source)
    const baseline = await renderer.render(source)
    for (const open of await renderer.open(source)) {
      const release = open.tool === 'helm' && open.input.release
      if (!release) continue
      const installed = new Map(
        parseManifests(release.record.manifest).map((object) => [renderKey(object, source.namespace), object]),
      )
      const made = new Map([...baseline].filter(([, { metadata }]) => !metadata.annotations?.['helm.sh/hook']))
      const [first] = await withoutNoise(renderer, source, compareRenders(installed, made))
      if (!first) continue
      const where = [describeKeys(first.keys), nameOf(first.object)].filter(Boolean).join(' of ')
      throw refusal(
        'not-reproducible',
        `The chart of ${source.name} does not reproduce what is installed: ${where} differs.`,
      )
    }
    return baseline
  }

  /** The object as its source has it now. */
  findRendered(source: Source, render: Render, object: KubeObject): KubeObject {
    const rendered = render.get(renderKey(object))
    if (!rendered)
      throw refusal('not-rendered', `The source of ${source.name} does not hold ${nameOf(object)} as it is now.`)
    if (isEncrypted(rendered)) throw encrypted(nameOf(object))
    return rendered
  }

  /** A list of candidates for each of `changes`, or one list for a create or a delete. */
  private async listCandidates(
    { source, verb, object }: Goal,
    changes: FieldChange[],
    draft: Draft,
  ): Promise<Candidate[][]> {
    const { renderer } = this.parts
    const key = renderKey(object)
    const rendered = (await renderer.render(source, draft)).get(key)!
    const lists: Candidate[][] = verb === 'patch' ? changes.map(() => []) : [[]]
    // The last build wins an object. A new one goes in a folder sooner than in a chart.
    const builds = (await renderer.open(source))
      .toReversed()
      .sort((a, b) => Number(a.tool === 'helm') - Number(b.tool === 'helm'))
    for (const open of builds) {
      const alone = { ...source, builds: [open.build] }
      if (verb !== 'create' && builds.length > 1 && !(await renderer.render(alone, draft)).has(key)) continue
      let found: Candidate[][]
      if (open.tool === 'helm') {
        const search = new ValueSearch(open.input, await open.input.read(draft), draft)
        const probeWith =
          (base: Draft): Probe =>
          async (values) =>
            parseManifests(await renderer.run(await templateJob(open.input, base, renderer.capabilities, values))).find(
              (one) => renderKey(one, source.namespace) === key,
            )
        if (verb !== 'patch')
          found = [verb === 'create' ? search.createCandidates(object, probeWith) : search.deleteCandidates(rendered)]
        else {
          const values = await search.changeCandidates(rendered, changes, probeWith(draft))
          found = changes.map((change, index) => [
            ...settingCandidates(open.build.helm?.postRenderers ?? [], draft, rendered, change),
            ...values[index]!,
          ])
        }
      } else if (verb === 'patch') found = changes.map((change) => changeCandidates(open, draft, rendered, change))
      else found = [verb === 'create' ? createCandidates(open, draft, object) : deleteCandidates(open, draft, rendered)]
      found.forEach((candidates, index) => lists[index]!.push(...candidates))
    }
    return lists
  }

  /** Carries each newly edited object to whatever would put it back: its generator, or its own source. */
  private async carry(start: Solution, draft: Draft, depth: number): Promise<Solution> {
    let solution = { ...start, draft }
    for (const [key, { before, after }] of draft.objects) {
      if (start.draft.objects.get(key)?.after === after || before.apiVersion === RELEASE_VERSION) continue
      if (depth >= MAX_CHAIN)
        throw refusal('over-limit', `The chain of sources above ${nameOf(before)} is over ${MAX_CHAIN} long.`)
      const carried = [...solution.carried, key]
      const generator = await this.parts.read((facts) =>
        ask(facts, (owner) => owner.regenerate?.(before, after, facts)),
      )
      if (generator) {
        const siblings = generator.siblings.map((other) => ({
          message: `${nameOf(other)} gets the same value from ${nameOf(generator.before)}`,
          elsewhere: true,
          object: refOf(other),
        }))
        const edited = applyChanges(
          solution.draft.object(generator.before),
          diffValues(generator.before, generator.after),
        )
        const next = { ...solution, carried, generated: [...solution.generated, ...siblings] }
        solution = await this.carry(next, solution.draft.withObject(generator.before, edited), depth + 1)
        continue
      }
      const source = await this.parts.read((facts) => findSource(facts, before))
      const [owner] = before.metadata.ownerReferences ?? []
      if (!source && owner)
        throw refusal('generated', `The value is set on ${nameOf(before)}, which ${nameOf(owner)} would put back.`)
      if (!source) continue
      const rendered = this.findRendered(source, await this.readBaseline(source), before)
      const changes = diffValues(before, after)
      for (const change of changes) checkDrift(before, rendered, change, source.name)
      const goals = solution.goals.filter((goal) => objectKey(goal.object) !== key)
      solution = await this.reach(
        { source, verb: 'patch', object: before, changes },
        { ...solution, goals, carried },
        depth + 1,
      )
    }
    return solution
  }

  /** The first candidate with no new side effect, else the one with the fewest. */
  private async choose(
    goal: Goal,
    start: Solution,
    candidates: Candidate[],
    depth: number,
  ): Promise<Solution | Problem | undefined> {
    const { renderer, prover, mayAffect } = this.parts
    let best: Solution | undefined
    let obstacle: Problem | undefined
    // Values that another place would not improve on. Each spares a render.
    const settled: unknown[] = []
    for (const candidate of candidates.slice(0, MAX_TRIES)) {
      const { alike } = candidate
      if (alike && settled.some((other) => dequal(other, alike))) continue
      try {
        const draft = await candidate(start.draft)
        if (!isReached(goal, await renderer.render(goal.source, draft))) {
          settled.push(alike)
          continue
        }
        const carried = await this.carry(start, draft, depth)
        const effects = [...(await prover.findSideEffects(carried.draft, carried.goals)), ...carried.generated]
        // Above the first link, the objects in between still lack goals. The first link's check covers them all.
        for (const { object, message } of depth === 0 ? effects : []) {
          if (
            !object ||
            object.namespace === this.namespace ||
            start.effects.some((old) => old.message === message) ||
            (await mayAffect(object))
          )
            continue
          throw refusal('not-permitted', 'The line that sets this also serves an app that you may not change.')
        }
        const solution = { ...carried, effects }
        if (weigh(solution) <= weigh(start)) return solution
        if (draft.objects === start.draft.objects && !effects.some(({ elsewhere }) => elsewhere)) settled.push(alike)
        if (!best || weigh(solution) < weigh(best)) best = solution
      } catch (error) {
        if (!isProblem(error) || error.code === 'over-limit') throw error
        // A wrong guess may break the render, which says nothing of why the right one is missing.
        if (!['render-failed', 'bad-yaml'].includes(error.code) || error.message.includes('schema')) obstacle ??= error
      }
    }
    return best ?? obstacle
  }

  /** Adds a goal to a solution, or throws why it cannot be reached. */
  async reach(goal: Goal, from: Solution, depth = 0): Promise<Solution> {
    const { source, verb, object } = goal
    const render = (draft: Draft): Promise<Render> => this.parts.renderer.render(source, draft)
    let solution = { ...from, goals: [...from.goals, goal] }
    const before = await render(solution.draft)
    if (isReached(goal, before)) return solution
    if (verb === 'create' && before.has(renderKey(object)))
      throw refusal('already-exists', `The source of ${source.name} already holds another ${nameOf(object)}.`)
    const pending = goal.changes.filter((change) => !isMade(before.get(renderKey(object)), change))
    const lists = await this.listCandidates(goal, pending, solution.draft)
    if (lists.length > 1 && lists.every(([first]) => first)) {
      const together: Candidate = (draft) =>
        lists.reduce(async (edited, [first]) => first!(await edited), Promise.resolve(draft))
      const found = await this.choose(goal, solution, [together], depth)
      if (found && !isProblem(found) && weigh(found) <= weigh(solution)) return found
    }
    for (const [index, listed] of lists.entries()) {
      const part = verb === 'patch' ? { ...goal, changes: [pending[index]!] } : goal
      if (isReached(part, await render(solution.draft))) continue
      const candidates = index === 0 ? listed : (await this.listCandidates(goal, part.changes, solution.draft))[0]!
      const found = await this.choose(part, solution, candidates, depth)
      if (isProblem(found)) throw found
      if (!found) {
        const what =
          verb === 'patch'
            ? `sets ${describeKeys(pending[index]!.keys)} of ${nameOf(object)} as asked`
            : `${verb}s ${nameOf(object)} as asked`
        throw refusal(
          'fixed-value',
          `Trimtab found no value or line in the source of ${source.name} that ${what}. A template may fix it.`,
        )
      }
      solution = found
    }
    if (isReached(goal, await render(solution.draft))) return solution
    throw refusal('conflict', `The fields of ${nameOf(object)} come from one value, and cannot all be as asked.`)
  }
}
