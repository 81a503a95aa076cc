import { posix } from 'node:path'
import {
  applyChanges,
  at,
  diffValues,
  type FieldChange,
  isMade,
  type Path,
} from '@/lib/core/features/sources/field-changes'
import type { KubeObject } from '@/lib/core/model/objects'
import { isRecord } from '@/lib/core/model/pointer'
import { formatYaml } from '@/lib/core/model/yaml'
import type { Files } from '@/lib/engine/programs/run'
import { type Candidate, type Draft, inFile, type Place } from '@/lib/engine/writers/git/draft'
import { manifestFileName } from '@/lib/engine/writers/git/folder-candidates'
import { ChartValues } from './chart-values'
import { escapeRegExp, findValues, type Probe, score } from './find-values'
import type { ChartInput } from './template'

const EXTRA_OBJECTS = /^extra(Objects|Deploy|Manifests|Resources)$/
const SWITCHES: Record<string, RegExp> = {
  HorizontalPodAutoscaler: /autoscal|hpa/i,
  PodDisruptionBudget: /pdb|disruption/i,
  HTTPRoute: /route|gateway/i,
}

/** The edits that may change, add or remove one of a chart's objects, the likeliest first. */
export class ValueSearch {
  private readonly values: ChartValues

  constructor(
    private readonly input: ChartInput,
    private readonly chart: Files,
    private readonly draft: Draft,
  ) {
    this.values = new ChartValues(input, chart, draft)
  }

  async changeCandidates(object: KubeObject, changes: FieldChange[], probe: Probe): Promise<Candidate[][]> {
    const found = await findValues(this.values, object, changes, probe)
    const own = this.findExtra(object)
    return changes.map((change, index) => [
      ...(own ? this.values.toCandidates([{ keys: [...own, ...change.keys], after: change.after }]) : []),
      ...found[index]!.flatMap((assignments) => this.values.toCandidates(assignments)),
      ...this.editTemplate(object, (draft, place) => place.write(draft, [], applyChanges(place.read(draft), [change]))),
    ])
  }

  private findSwitches(object: KubeObject, state: boolean): Path[] {
    const topic = SWITCHES[object.kind] ?? new RegExp(escapeRegExp(object.kind), 'i')
    return this.values.nodes
      .filter(
        ([path, value]) =>
          Boolean(value) === state &&
          /^(enabled|create)$/.test(String(path.at(-1))) &&
          topic.test(path.slice(-3).join('.')),
      )
      .map(([path]) => path)
      .sort((a, b) => score(b, object, []) - score(a, object, []))
      .slice(0, 3)
  }

  private findExtra({ kind, metadata }: KubeObject): Path | undefined {
    const isIt = (value: unknown): boolean =>
      at(value, ['kind']) === kind && at(value, ['metadata', 'name']) === metadata.name
    return this.values.nodes.find(([path, value]) => EXTRA_OBJECTS.test(String(path[0])) && isIt(value))?.[0]
  }

  private templatePath(object: KubeObject): string {
    return posix.join(this.input.home?.folder ?? '', 'templates', manifestFileName(object))
  }

  /** A template that is just this object, as `createCandidates` writes it. */
  private editTemplate(object: KubeObject, edit: (draft: Draft, place: Place) => Draft): Candidate[] {
    const checkout = this.input.home?.checkout
    const content = checkout && this.draft.bytes(checkout, this.templatePath(object))
    return content && !content.includes('{{')
      ? [(draft) => edit(draft, inFile(checkout, this.templatePath(object)))]
      : []
  }

  /** The chart's own switch and values for such an object; else its list of extra objects; else a new template. */
  createCandidates(manifest: KubeObject, probeWith: (draft: Draft) => Probe): Candidate[] {
    const switches = this.findSwitches(manifest, false).flatMap((keys) =>
      this.values.toCandidates([{ keys, after: true }]).slice(0, 1),
    )
    const switchOn = switches.map((turnOn): Candidate => async (start) => {
      let draft = await turnOn(start)
      const made = await probeWith(draft)({})
      if (!made) return start
      const values = new ChartValues(this.input, this.chart, draft)
      const changes = diffValues(made, manifest).filter(({ keys }) => keys[0] === 'spec')
      for (const [index, [assignments]] of (await findValues(values, made, changes, probeWith(draft))).entries()) {
        const edited = assignments && (await values.toCandidates(assignments)[0]?.(draft))
        if (edited && isMade(await probeWith(edited)({}), changes[index]!)) draft = edited
      }
      return draft
    })
    // Helm would run {{ }} in either as a template.
    if (JSON.stringify(manifest).includes('{{')) return switchOn
    const extras = this.values.nodes
      .filter(([path, value]) => path.length === 1 && EXTRA_OBJECTS.test(String(path[0])) && !isRecord(value))
      .flatMap(([path, value]) =>
        this.values.toCandidates([{ keys: path, after: [...(Array.isArray(value) ? value : []), manifest] }]),
      )
    const checkout = this.input.home?.checkout
    const path = this.templatePath(manifest)
    const template: Candidate[] =
      checkout && !this.draft.bytes(checkout, path)
        ? [(draft) => draft.withFile(checkout, path, formatYaml(manifest))]
        : []
    return [...switchOn, ...extras, ...template]
  }

  deleteCandidates(object: KubeObject): Candidate[] {
    const own = this.findExtra(object)
    return [
      ...(own ? this.values.toCandidates([{ keys: own }]) : []),
      ...this.findSwitches(object, true).flatMap((keys) => this.values.toCandidates([{ keys, after: false }])),
      ...this.editTemplate(object, (draft) =>
        draft.withFile(this.input.home!.checkout, this.templatePath(object), undefined),
      ),
    ]
  }
}
