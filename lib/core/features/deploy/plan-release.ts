import { findWorkload, readServingChain } from '@/lib/core/features/apps/app'
import { canonicalQuantity } from '@/lib/core/features/autoscaling/formats/canonical-quantity'
import { withTemplate } from '@/lib/core/features/rollouts/rollout'
import { describeReplacement } from '@/lib/core/features/scaling/replacement'
import { type Chain } from '@/lib/core/model/chain'
import { type Facts, required } from '@/lib/core/model/facts'
import { isKind, VOLUME_CLAIM } from '@/lib/core/model/kinds'
import { nameOf, refOf, type Workload } from '@/lib/core/model/objects'
import { ask, findAppKind } from '@/lib/core/model/owner'
import { type Check, type Edits, joinRedirects, type Warning, type WriteStep } from '@/lib/core/model/plan'
import { withValues } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { listed } from '@/lib/core/model/words'
import { attach } from './attachments'
import type { Configured } from './configure'
import { containerEdits, listContainers } from './container-edits'
import { warnOfNodeFit } from './node-fit'
import type { ReleaseRules } from './owner-rules'
import { warnOfMissing } from './references'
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

interface Release {
  edits: Edits
  phrase: string
  /** What the new pods need, to be written first. */
  before?: WriteStep[]
  warnings?: Warning[]
}

function change(facts: Facts, workload: Workload, { container: named, ...settings }: ReleaseSettings): Release {
  const all = listContainers(workload.spec?.template)
  const own = all.filter(({ init }) => !init)
  const found = named || own.length > 1 ? all.find(({ container }) => container.name === named) : own[0]
  if (!found) {
    const choices = listed(
      all.map(({ container }) => container.name),
      'disjunction',
    )
    throw new Problem(400, 'bad-input', `settings.container: Name a container of ${nameOf(workload)}: ${choices}.`, {
      field: 'settings.container',
    })
  }
  const at = `/spec/template${found.path}`
  const { edits, phrases: plain } = containerEdits(found.container, settings)
  const direct = Object.fromEntries(Object.entries(edits).map(([path, value]) => [at + path, value]))
  const edited = withValues(workload, direct)
  const attached = attach(facts, edited, at, settings)
  const added = editsTo(edited.spec, attached.workload.spec, '/spec')
  const phrases = [...plain, ...attached.phrases]
  const where =
    found.init || own.length > 1
      ? `${found.init ? 'init ' : ''}container ${named} of ${nameOf(workload)}`
      : nameOf(workload)
  return {
    edits: { ...direct, ...added },
    phrase: phrases.length > 0 ? `${listed(phrases)} in ${where}` : `leave ${where} as it is`,
    before: attached.steps,
    warnings: attached.warnings,
  }
}

function rollBack(facts: Facts, workload: Workload, holder: Workload, wanted: number): Release {
  const revisions = required(readRevisions(facts, workload), `the revisions of ${nameOf(workload)}`)
  const found = revisions.find(({ revision, formerly }) => revision === wanted || formerly.includes(wanted))
  if (!found) {
    const kept = listed(revisions.map(({ revision }) => String(revision))) || 'none'
    throw new Problem(409, 'no-such-revision', `${nameOf(workload)} has no revision ${wanted}. It keeps ${kept}.`, {
      field: 'settings.revision',
    })
  }
  return {
    edits: editsTo(holder.spec?.template, found.template, '/spec/template'),
    phrase: `roll ${nameOf(workload)} back to revision ${wanted}`,
  }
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
  const operated = ask(facts, (owner: ReleaseRules) => owner.release?.(facts, chain, settings))
  if (operated) return operated
  const workload = workloadIn(facts, chain, `settings.${given[0]}`)
  const delivery = ask(facts, (owner: ReleaseRules) => owner.deliver?.(facts, workload))
  const { holder = workload, history = workload } = delivery ?? {}
  const release = revision === undefined ? change(facts, holder, settings) : rollBack(facts, history, holder, revision)
  const { edits, phrase, before = [] } = release
  const rollout = { type: 'rollout', object: refOf(workload) } as const
  const grown = before.flatMap((step) =>
    step.verb === 'patch' && isKind(step.object, VOLUME_CLAIM) ? step.object : [],
  )
  const common = {
    phrases: [phrase],
    lasting: grown.length > 0 ? 'A volume cannot shrink again.' : undefined,
  }
  const resized = grown.map((claim): Check => ({
    type: 'holds',
    object: refOf(claim),
    holds: { status: { capacity: { storage: canonicalQuantity(settings.volumeSize!) } } },
    waiting: `Waiting for ${nameOf(claim)} to grow. Some storage needs a restart of the pod for that.`,
  }))
  if (Object.keys(edits).length === 0) return { ...common, steps: before, expect: [rollout, ...resized] }
  const next = withValues(holder, edits)
  const written = before.map(({ object }) => nameOf(object))
  const warnings = [...(release.warnings ?? []), ...warnOfNodeFit(facts, next), ...warnOfMissing(facts, next, written)]
  const own = { steps: [...before, { verb: 'patch', object: holder, edits } as const], warnings, expect: resized }
  if (delivery) {
    const expect = delivery.outcome(holder).expect.filter((check) => !('afterGeneration' in check))
    return { ...common, ...joinRedirects(delivery.outcome(next), own), undo: { expect } }
  }
  const replacement = joinRedirects(describeReplacement(facts, next), {
    effects: ['The present revision is kept, to roll back to.'],
    expect: [{ ...rollout, afterGeneration: workload.metadata.generation }],
  })
  return { ...common, ...joinRedirects(replacement, own), undo: { expect: [rollout] } }
}
