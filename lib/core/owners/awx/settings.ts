import lt from 'semver/functions/lt.js'
import { type Chain, findIn, isOwnedBy } from '@/lib/core/model/chain'
import { type Facts, ifReadable, isUnknown } from '@/lib/core/model/facts'
import { STATEFUL_SET } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import type { Blocker } from '@/lib/core/model/plan'
import {
  AWX,
  type Awx,
  awxAtLeast,
  awxDeploymentRef,
  awxOperatorVersion,
  awxSpecFields,
  operatorFailure,
} from './resource'
import { TOWER, towerWorkload } from './tower-resource'

/** Why the operator would ignore an edit to anything but the replica counts. */
export function awxFrozen(awx: Awx): string | undefined {
  if (awx.spec?.auto_upgrade === false)
    return `auto_upgrade is false on ${nameOf(awx)}, so its operator ignores this setting. Turn that on first.`
  if (Object.keys(awx.spec ?? {}).some((field) => field.startsWith('tower_')))
    return `${nameOf(awx)} has the tower_ fields of operators before 0.10, which Trimtab does not write. Upgrade the operator.`
}

function hasDataPath(facts: Facts, awx: Awx): boolean | undefined {
  const version = awxOperatorVersion(facts, awx)
  return version ? lt(version, '2.15.0') : awxSpecFields(facts, awx)?.includes('postgres_data_path')
}

/** Where an AWX or a Tower keeps each setting. */
export interface SettingPlaces {
  resource: KubeObject
  taskPrivileged: { path: string; workload: ObjectRef; container: string; serviceAccount: string }
  /** Or why this operator has none. */
  postgresDataPath: { path: string; fallback: string; workload: ObjectRef } | string
  /** Why the operator would ignore any of them. */
  frozen?: string
  blocked: Blocker[]
}

function awxSettings(facts: Facts, chain: Chain): SettingPlaces | undefined {
  const awx = findIn(chain, AWX)
  if (!awx) return undefined
  const { namespace, name } = refOf(awx)
  const sets = facts.list(STATEFUL_SET, namespace)
  const postgres = ifReadable(sets)?.findLast((set) => isOwnedBy(set, awx))
  const noPostgres = isUnknown(sets)
    ? `Trimtab cannot list StatefulSets as you, so it cannot find the Postgres of ${nameOf(awx)}.`
    : `The operator runs no Postgres for ${nameOf(awx)}.`
  const hasPath = hasDataPath(facts, awx)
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
    postgresDataPath: hasPath
      ? (dataPath ?? noPostgres)
      : hasPath === undefined
        ? 'The operator’s version is unknown, and only those before 2.15.0 have this setting.'
        : 'Since operator 2.15.0 the path is fixed at /var/lib/pgsql/data/userdata.',
    frozen: awxFrozen(awx),
    blocked: [operatorFailure(awx)],
  }
}

function towerSettings(chain: Chain): SettingPlaces | undefined {
  const resource = findIn(chain, TOWER)
  return (
    resource && {
      resource,
      taskPrivileged: {
        path: '/spec/tower_task_privileged',
        workload: towerWorkload(resource, 'task'),
        container: 'tower-task',
        serviceAccount: 'tower',
      },
      postgresDataPath: {
        path: '/spec/tower_postgres_data_path',
        fallback: '/var/lib/postgresql/data/pgdata',
        workload: towerWorkload(resource, 'postgres'),
      },
      blocked: [operatorFailure(resource)],
    }
  )
}

export function findSettings(facts: Facts, chain: Chain): SettingPlaces | undefined {
  return awxSettings(facts, chain) ?? towerSettings(chain)
}
