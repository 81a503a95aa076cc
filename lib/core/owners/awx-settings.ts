import type { ExposureAnswers } from '@/lib/core/exposure/answers'
import type { Facts } from '@/lib/core/kube/facts'
import { STATEFUL_SET } from '@/lib/core/kube/kinds'
import { nameOf, refOf } from '@/lib/core/kube/objects'
import lt from 'semver/functions/lt.js'
import { AWX, type Awx, awxDeploymentRef, operatorFailure } from './awx-resource'
import { awxAtLeast, awxOperatorVersion, awxSpecFields } from './awx-version'
import { findIn, isOwnedBy } from './chain'

/** Why the operator would ignore an edit to anything but the replica counts. */
export function awxFrozen(awx: Awx): string | undefined {
  if (awx.spec?.auto_upgrade === false)
    return `auto_upgrade is false on ${nameOf(awx)}, so its operator ignores this setting. Turn that on first.`
  if (Object.keys(awx.spec ?? {}).some((field) => field.startsWith('tower_')))
    return `${nameOf(awx)} has the tower_ fields of operators before 0.10, which Trimtab does not write. Upgrade the operator.`
}

function hasDataPath(facts: Facts, awx: Awx): boolean {
  const version = awxOperatorVersion(facts, awx)
  return version ? lt(version, '2.15.0') : (awxSpecFields(facts, awx)?.includes('postgres_data_path') ?? false)
}

export const awxSettings: ExposureAnswers = {
  settings({ facts, chain }) {
    const awx = findIn<Awx>(chain, AWX)
    if (!awx) return undefined
    const { namespace, name } = refOf(awx)
    const postgres = facts.list(STATEFUL_SET, namespace).value?.findLast((set) => isOwnedBy(set, awx))
    const dataPath = postgres && {
      path: '/spec/postgres_data_path',
      fallback: '/var/lib/postgresql/data/pgdata',
      workload: refOf(postgres),
    }
    return {
      resource: awx,
      taskPrivileged: {
        path: '/spec/task_privileged',
        workload: awxDeploymentRef(awx, awxAtLeast(facts, awx, '2.0.0') === false ? undefined : 'task'),
        container: `${name}-task`,
        serviceAccount: name,
      },
      postgresDataPath: hasDataPath(facts, awx)
        ? (dataPath ?? `The operator runs no Postgres for ${nameOf(awx)}.`)
        : 'Since operator 2.15.0 the path is fixed at /var/lib/pgsql/data/userdata.',
      frozen: awxFrozen(awx),
      blocked: [operatorFailure(awx)],
    }
  },
}
