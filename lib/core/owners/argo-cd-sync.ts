import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { isBookkeeping, writtenPath } from '@/lib/core/model/fields'
import { isKind, type Kind, kindOf } from '@/lib/core/model/kinds'
import type { KubeObject } from '@/lib/core/model/objects'
import type { Owner } from '@/lib/core/model/owner'

interface Revisions {
  revision?: string
  revisions?: string[]
}

type Application = KubeObject<
  { project?: string; syncPolicy?: { automated?: { enabled?: boolean; selfHeal?: boolean } } },
  {
    controllerNamespace?: string
    sync?: Revisions & { status?: string }
    operationState?: {
      phase?: string
      message?: string
      syncResult?: Revisions
      operation?: { sync?: { resources?: object[] } }
    }
    conditions?: { type: string }[]
  }
>

const APPLICATION: Kind<Application> = { group: 'argoproj.io', kind: 'Application' }
const PROJECT: Kind<KubeObject<{ syncWindows?: object[] }>> = { group: 'argoproj.io', kind: 'AppProject' }

/** A chart's version stands in the same place. */
function listCommits({ revision, revisions = [] }: Revisions = {}): string[] {
  return [revision ?? '', ...revisions].filter((one) => /^[\da-f]{40,64}$/.test(one))
}

function findWait(facts: Facts, { spec, status, metadata }: Application): string | undefined {
  const automated = spec?.syncPolicy?.automated
  const { phase, message = '' } = status?.operationState ?? {}
  if (phase === 'Running') return /sync window/i.test(message) ? 'a sync window' : undefined
  if (!automated || automated.enabled === false) return 'a manual sync'
  if (status?.sync?.status !== 'OutOfSync') return undefined
  const name = spec?.project ?? 'default'
  const project = ifReadable(facts.get(PROJECT, status.controllerNamespace ?? metadata.namespace ?? '', name))
  return project?.spec?.syncWindows?.length
    ? `its next sync, which a sync window of AppProject ${name} may hold back`
    : undefined
}

/** How Argo CD tells of a sync, and how it is held off. */
export const argoCdSync: Owner = {
  syncStatus(holder, facts) {
    if (!isKind(holder, APPLICATION)) return undefined
    const { sync, operationState, conditions = [] } = (holder as Application).status ?? {}
    const { phase, syncResult, operation } = operationState ?? {}
    const isWhole = phase === 'Succeeded' && !operation?.sync?.resources?.length
    const error = conditions.find(({ type }) => type === 'ComparisonError' || type === 'InvalidSpecError')
    // Argo CD's own message may quote a manifest.
    const failure =
      phase === 'Failed' || phase === 'Error'
        ? { revisions: listCommits(syncResult), message: 'see its last operation in Argo CD.' }
        : error && { revisions: listCommits(sync), message: `it reports a ${error.type}.` }
    return {
      seen: listCommits(sync),
      applied: isWhole ? listCommits(syncResult) : [],
      agrees: sync?.status === 'Synced',
      failure,
      waitsFor: findWait(facts, holder as Application),
    }
  },

  hold({ holder }, step) {
    if (!isKind(holder, APPLICATION)) return undefined
    if (step.verb !== 'patch') {
      const heals = (holder as Application).spec?.syncPolicy?.automated?.selfHeal
      return { object: holder, marks: heals ? [{ path: '/spec/syncPolicy/automated/selfHeal', value: false }] : [] }
    }
    const { object, edits } = step
    const paths = Object.keys(edits).filter((path) => !isBookkeeping({ path }))
    const { group, kind } = kindOf(object)
    const { namespace, name } = object.metadata
    const jsonPointers = [
      ...new Set(paths.map((path) => (path.includes('/containers/') ? path : writtenPath(object, path)))),
    ]
    const marks = [
      {
        path: '/spec/ignoreDifferences',
        item: true,
        value: { ...(group && { group }), kind, namespace, name, jsonPointers },
      },
      { path: '/spec/syncPolicy/syncOptions', item: true, value: 'RespectIgnoreDifferences=true' },
    ]
    return { object: holder, marks: paths.length > 0 ? marks : [] }
  },
}
