import { ifReadable } from '@/lib/core/model/facts'
import { isBookkeeping, writtenPath } from '@/lib/core/model/fields'
import { isKind, type Kind } from '@/lib/core/model/kinds'
import { findCondition, type KubeObject } from '@/lib/core/model/objects'
import type { Owner } from '@/lib/core/model/owner'
import { pointer, valueAt } from '@/lib/core/model/pointer'

interface Reference {
  kind: string
  name: string
  namespace?: string
}

type Holder = KubeObject<
  {
    suspend?: boolean
    sourceRef?: Reference
    chart?: { spec?: { sourceRef?: Reference } }
    driftDetection?: { mode?: string }
  },
  { lastAppliedRevision?: string; lastAttemptedRevision?: string }
>

const KUSTOMIZATION: Kind<Holder> = { group: 'kustomize.toolkit.fluxcd.io', kind: 'Kustomization' }
const HELM_RELEASE: Kind<Holder> = { group: 'helm.toolkit.fluxcd.io', kind: 'HelmRelease' }
const GIT_REPOSITORY: Kind = { group: 'source.toolkit.fluxcd.io', kind: 'GitRepository' }

/** `main@sha1:…`, or `main/…` before Flux 2.0. */
function listCommits(revision: unknown): string[] {
  return /[\da-f]{40,64}$/.exec(String(revision))?.slice(0, 1) ?? []
}

/** How Flux tells of a sync, and how it is held off. */
export const fluxSync: Owner = {
  syncStatus(holder, facts) {
    if (!isKind(holder, KUSTOMIZATION, HELM_RELEASE)) return undefined
    const { spec, status, metadata } = holder as Holder
    const from = spec?.sourceRef ?? spec?.chart?.spec?.sourceRef
    const repository =
      from?.kind === 'GitRepository'
        ? ifReadable(facts.get(GIT_REPOSITORY, from.namespace ?? metadata.namespace ?? '', from.name))
        : undefined
    const ready = findCondition(holder, 'Ready')
    const failed = ready?.status === 'False' && ready.reason !== 'DependencyNotReady'
    // Flux's own message may quote a manifest.
    const failure = { revisions: listCommits(status?.lastAttemptedRevision), message: `it reports ${ready?.reason}.` }
    return {
      seen: listCommits(valueAt(repository, '/status/artifact/revision')),
      applied: listCommits(status?.lastAppliedRevision),
      failure: failed ? failure : undefined,
      waitsFor: spec?.suspend
        ? 'someone to resume it'
        : ready?.status === 'False' && !failed
          ? 'a dependency'
          : undefined,
    }
  },

  hold({ holder }, step) {
    if (!isKind(holder, KUSTOMIZATION, HELM_RELEASE)) return undefined
    const isRelease = isKind(holder, HELM_RELEASE)
    if (isRelease && (holder as Holder).spec?.driftDetection?.mode !== 'enabled') return { object: holder, marks: [] }
    if (step.verb !== 'patch') return { object: holder, marks: [{ path: '/spec/suspend', value: true }] }
    const { object, edits } = step
    const paths = Object.keys(edits).flatMap((path) => (isBookkeeping({ path }) ? [] : writtenPath(object, path)))
    if (paths.length === 0) return { object, marks: [] }
    if (!isRelease) {
      const path = pointer('metadata', 'annotations', `${KUSTOMIZATION.group}/reconcile`)
      return { object, marks: [{ path, value: 'disabled' }] }
    }
    const target = { kind: object.kind, namespace: object.metadata.namespace, name: object.metadata.name }
    return { object: holder, marks: [{ path: '/spec/driftDetection/ignore', item: true, value: { paths, target } }] }
  },
}
