import { WORKLOAD_KINDS } from '@/lib/core/features/apps/app'
import { listUses } from '@/lib/core/features/deploy/references'
import { isStopped } from '@/lib/core/features/scaling/replacement'
import { restart } from '@/lib/core/features/scaling/restart'
import { type Facts, ifReadable, isUnknown } from '@/lib/core/model/facts'
import { CONFIG_MAP, isKind, SECRET } from '@/lib/core/model/kinds'
import { type ConfigMap, type KubeObject, nameOf, refOf, type Workload } from '@/lib/core/model/objects'
import { consent, joinRedirects, notice, type Redirect } from '@/lib/core/model/plan'
import { isProblem } from '@/lib/core/model/problem'
import { listed } from '@/lib/core/model/words'
import { CRON_JOB, type CronJob, ROLLOUT } from '@/lib/core/model/workload-kinds'

// The apps that read a ConfigMap or a Secret, and what a change to it means for them.

const KINDS = [...WORKLOAD_KINDS, ROLLOUT, CRON_JOB]

export interface ConfigUser {
  workload: KubeObject
  uses: ReturnType<typeof listUses>
}

export function isConfig(object: { apiVersion: string; kind: string }): boolean {
  return isKind(object, CONFIG_MAP, SECRET)
}

/** `listUses`, for anything that has a pod template. */
export function listConfigUses(object: KubeObject): ConfigUser['uses'] {
  const { spec } = isKind(object, CRON_JOB) ? ((object as CronJob).spec?.jobTemplate ?? {}) : object
  return listUses({ ...object, spec } as Workload).filter(({ kind }) => kind === CONFIG_MAP || kind === SECRET)
}

/** `unread` are the kinds that could not be listed, of which more may use it. */
export function findConfigUsers(facts: Facts, config: KubeObject): { users: ConfigUser[]; unread: string[] } {
  const { namespace, name } = refOf(config)
  const reads = KINDS.map((kind) => facts.list<KubeObject>(kind, namespace))
  const users = reads
    .flatMap((read) => ifReadable(read) ?? [])
    .map((workload) => ({
      workload,
      uses: listConfigUses(workload).filter((use) => use.name === name && isKind(config, use.kind)),
    }))
  return {
    users: users.filter(({ uses }) => uses.length > 0),
    unread: KINDS.filter((_, index) => isUnknown(reads[index]!)).map(({ kind }) => `${kind}s`),
  }
}

export function describeUses({ uses }: ConfigUser): string {
  return listed([...new Set(uses.map(({ how }) => how))])
}

/** A CronJob's next run, and a stopped app's next start, read it anew by themselves. */
export function needsRestart({ workload }: ConfigUser): boolean {
  return !isKind(workload, CRON_JOB) && !isStopped(workload as Workload)
}

function restartUser(facts: Facts, { workload }: ConfigUser, at: string): Partial<Redirect> {
  try {
    return restart.plan({ type: 'restart', target: refOf(workload), at }, facts)
  } catch (error) {
    if (!isProblem(error) || error.status !== 409) throw error
    return { warnings: [notice('not-restarted', `${nameOf(workload)} is not restarted. ${error.message}`)] }
  }
}

/** What follows for its users once `keys` have changed, and with `restartAt` their restart. `config` is as it will be. */
export function reachUsers(facts: Facts, config: ConfigMap, keys: string[], restartAt?: string): Required<Redirect> {
  const { users, unread } = findConfigUsers(facts, config)
  const name = nameOf(config)
  const reads = ({ keys: named = [] }: ConfigUser['uses'][number]): boolean =>
    named.length === 0 || keys.length === 0 || named.some((key) => keys.includes(key))
  const stale = users.filter((user) => needsRestart(user) && user.uses.some(reads))
  const held = Object.keys({ ...config.data, ...config.binaryData })
  const lacking = users.flatMap(({ workload, uses }) => {
    const needed = uses.flatMap((use) => (use.optional ? [] : (use.keys ?? [])))
    const gone = keys.filter((key) => needed.includes(key) && !held.includes(key))
    const message = `${nameOf(workload)} needs ${listed(gone)} of ${name}, so its new pods will not start.`
    return gone.length > 0 ? consent('missing-key', message) : []
  })
  const names = listed(stale.map(({ workload }) => nameOf(workload)))
  const reminder = `Restart ${names} to take this up: a running pod never sees a new variable, and sees a new file only if its program reads it again.`
  return joinRedirects(
    {
      effects: users.map((user) => `${nameOf(user.workload)} uses ${name}: ${describeUses(user)}.`),
      warnings: [
        ...lacking,
        ...(stale.length > 0 && !restartAt ? [notice('restart-needed', reminder)] : []),
        ...(unread.length > 0
          ? [notice('users-unknown', `You may not list ${listed(unread)}, so more apps may use ${name}.`)]
          : []),
      ],
    },
    ...(restartAt ? stale.map((user) => restartUser(facts, user, restartAt)) : []),
  )
}
