import type { ReleaseRules } from './owner-rules'
import { withTemplate } from '@/lib/core/features/rollouts/rollout'
import { findWorkload, readServingChain } from '@/lib/core/features/apps/app'
import { describeReplacement } from '@/lib/core/features/scaling/replacement'
import { type Chain } from '@/lib/core/model/chain'
import { type Facts, required } from '@/lib/core/model/facts'
import { nameOf, refOf, type Workload } from '@/lib/core/model/objects'
import { ask, findAppKind } from '@/lib/core/model/owner'
import type { Edits } from '@/lib/core/model/plan'
import { withValues } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { listed } from '@/lib/core/model/words'
import type { Configured } from './configure'
import { containerEdits } from './container-edits'
import { RELEASE_KEYS, type ReleaseSettings } from './release-fields'
import { editsTo, readRevisions } from './revisions'

function workloadIn(facts: Facts, chain: Chain, field: string): Workload {
  const operated = chain.find(({ ref }) => findAppKind(facts, ref))
  if (operated) {
    const message = `The operator of ${nameOf(operated.ref)} sets the images, resources and env of its pods, and would put them back. Edit that resource instead.`
    throw new Problem(409, 'operator-owned', message, { field })
  }
  const workload = findWorkload(readServingChain(facts, chain[0].object))
  if (workload) return withTemplate(facts, workload)
  throw new Problem(
    409,
    'no-workload',
    `${nameOf(chain[0].ref)} is no Deployment, StatefulSet, DaemonSet or Rollout, nor part of one.`,
    { field },
  )
}

function change(workload: Workload, { container: named, ...settings }: ReleaseSettings): [Edits, string] {
  const containers = workload.spec?.template.spec?.containers ?? []
  const index = named || containers.length > 1 ? containers.findIndex(({ name }) => name === named) : 0
  if (index < 0) {
    const choices = listed(
      containers.map(({ name }) => name),
      'disjunction',
    )
    throw new Problem(400, 'bad-input', `settings.container: Name a container of ${nameOf(workload)}: ${choices}.`, {
      field: 'settings.container',
    })
  }
  const { edits, phrases } = containerEdits(containers[index]!, settings)
  const where = containers.length > 1 ? `container ${named} of ${nameOf(workload)}` : nameOf(workload)
  return [
    Object.fromEntries(
      Object.entries(edits).map(([path, value]) => [`/spec/template/spec/containers/${index}${path}`, value]),
    ),
    phrases.length > 0 ? `${listed(phrases)} in ${where}` : `leave ${where} as it is`,
  ]
}

function rollBack(facts: Facts, workload: Workload, holder: Workload, wanted: number): [Edits, string] {
  const revisions = required(readRevisions(facts, workload), `the revisions of ${nameOf(workload)}`)
  const found = revisions.find(({ revision, formerly }) => revision === wanted || formerly.includes(wanted))
  if (!found) {
    const kept = listed(revisions.map(({ revision }) => String(revision))) || 'none'
    throw new Problem(409, 'no-such-revision', `${nameOf(workload)} has no revision ${wanted}. It keeps ${kept}.`, {
      field: 'settings.revision',
    })
  }
  return [
    editsTo(holder.spec?.template, found.template, '/spec/template'),
    `roll ${nameOf(workload)} back to revision ${wanted}`,
  ]
}

/** A workload's image, resources and env, or its return to an earlier revision. */
export function planRelease(facts: Facts, chain: Chain, settings: ReleaseSettings): Configured | undefined {
  const given = RELEASE_KEYS.filter((key) => settings[key] !== undefined)
  if (given.length === 0) return undefined
  const { revision } = settings
  if (revision !== undefined && given.length > 1) {
    throw new Problem(
      400,
      'bad-input',
      'settings.revision: A revision brings its own image, resources and env. Give it alone.',
      { field: 'settings.revision' },
    )
  }
  const workload = workloadIn(facts, chain, `settings.${given[0]}`)
  const delivery = ask(facts, (owner: ReleaseRules) => owner.deliver?.(facts, workload))
  const { holder = workload, history = workload } = delivery ?? {}
  const [edits, phrase] = revision === undefined ? change(holder, settings) : rollBack(facts, history, holder, revision)
  const rollout = { type: 'rollout', object: refOf(workload) } as const
  if (Object.keys(edits).length === 0) return { phrases: [phrase], expect: [rollout] }
  if (delivery) {
    return {
      phrases: [phrase],
      steps: [{ verb: 'patch', object: holder, edits }],
      ...delivery.outcome(withValues(holder, edits)),
      undo: { expect: delivery.outcome(holder).expect.filter((check) => !('afterGeneration' in check)) },
    }
  }
  const { warnings, effects = [] } = describeReplacement(facts, withValues(workload, edits))
  return {
    phrases: [phrase],
    steps: [{ verb: 'patch', object: workload, edits }],
    warnings,
    effects: [...effects, 'The present revision is kept, to roll back to.'],
    expect: [{ ...rollout, afterGeneration: workload.metadata.generation }],
    undo: { expect: [rollout] },
  }
}
