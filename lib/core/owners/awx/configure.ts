import { z } from 'zod'
import type { Configured } from '@/lib/core/features/deploy/configure'
import { describeReplacement, isStopped } from '@/lib/core/features/scaling/replacement'
import type { Chain } from '@/lib/core/model/chain'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { DEPLOYMENT } from '@/lib/core/model/kinds'
import { nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import {
  type Check,
  consent,
  type Edits,
  joinRedirects,
  notice,
  type PatchStep,
  type Redirect,
  type Warning,
} from '@/lib/core/model/plan'
import { valueAt } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { dataPathSchema, postgresLayout } from './postgres-layout'
import { privilegePrerequisites } from './privilege'
import { findSettings, type SettingPlaces } from './settings'

export const awxSettingFields = {
  taskPrivileged: z.boolean('Give true or false.').optional().describe('Run the task container privileged.'),
  postgresDataPath: dataPathSchema.nullable().optional().describe("PGDATA; null returns to the operator's default."),
}

type Settings = z.infer<z.ZodObject<typeof awxSettingFields>>

function rolledOut({ blocked }: SettingPlaces, object: ObjectRef, container: unknown): Check[] {
  const holds = { spec: { template: { spec: { containers: [container] } } } }
  return [
    { type: 'holds', object, holds, waiting: `Waiting for the operator to update ${nameOf(object)}.`, blocked },
    { type: 'rollout', object, blocked },
  ]
}

function privilege(facts: Facts, settings: SettingPlaces, from: boolean, to: boolean): Partial<Redirect> {
  const { workload, container } = settings.taskPrivileged
  const expect = rolledOut(settings, workload, { name: container, securityContext: { privileged: to || null } })
  if (from === to) return { expect }
  const live = ifReadable(facts.get(DEPLOYMENT, workload.namespace, workload.name))
  const effects =
    live && isStopped(live)
      ? describeReplacement(facts, live).effects
      : [`The pods of ${nameOf(workload)} are replaced, which stops the jobs that they run.`]
  if (!to) return { effects, expect }
  const risk = `Container ${container} gets full access to its node: whoever can run a job in it can take over the node.`
  const needs = privilegePrerequisites(facts, settings).map(({ code, message, command }) =>
    notice(code, message, command),
  )
  return { warnings: [consent('privileged', risk), ...needs], effects, expect }
}

function dataPath(settings: SettingPlaces, workload: ObjectRef, from: string, to: string): Partial<Redirect> {
  const { mountPath, subPath } = postgresLayout(to)
  const expect = rolledOut(settings, workload, { volumeMounts: [{ mountPath, subPath }] })
  if (from === to) return { expect }
  const message = `Changing the path hides the existing data: Postgres looks in ${to} and, finding nothing, starts an empty database. The data stays on the volume, and ${from} brings it back.`
  const effects = [`Postgres restarts with PGDATA ${to}, and the volume's folder ${subPath} mounted at ${mountPath}.`]
  return { warnings: [consent('data-hidden', message)], effects, expect }
}

/** Undo returns to a path that Postgres has used, so it finds a database there. */
export function warnOfSettingsUndo(facts: Facts, { object, edits }: PatchStep): Warning[] | undefined {
  const data = findSettings(facts, [{ ref: refOf(object), object }])?.postgresDataPath
  if (typeof data !== 'object' || !(data.path in edits)) return undefined
  const [from, to] = [valueAt(object, data.path), edits[data.path]].map((path) => String(path ?? data.fallback))
  const message = `Postgres goes back to the data that it left in ${to}. What it has written to ${from} since stays on the volume, out of sight.`
  return [consent('data-hidden', message)]
}

/** The settings that an operator takes from its resource. */
export function planAwxSettings(
  facts: Facts,
  chain: Chain,
  { taskPrivileged, postgresDataPath }: Settings,
): Configured | undefined {
  if (taskPrivileged === undefined && postgresDataPath === undefined) return undefined
  const settings = findSettings(facts, chain)
  const field = `settings.${taskPrivileged === undefined ? 'postgresDataPath' : 'taskPrivileged'}`
  if (!settings)
    throw new Problem(409, 'no-such-setting', `${nameOf(chain[0].ref)} has no operator with this setting.`, { field })
  if (settings.frozen) throw new Problem(409, 'operator-hands-off', settings.frozen)

  const { resource } = settings
  const edits: Edits = {}
  const parts: { phrase: string; forth: Partial<Redirect>; back: Partial<Redirect> }[] = []
  if (taskPrivileged !== undefined) {
    const { path } = settings.taskPrivileged
    const was = valueAt(resource, path) === true
    if (was !== taskPrivileged) edits[path] = taskPrivileged
    parts.push({
      phrase: `run the task container of ${nameOf(resource)} ${taskPrivileged ? 'privileged' : 'without privileges'}`,
      forth: privilege(facts, settings, was, taskPrivileged),
      back: privilege(facts, settings, taskPrivileged, was),
    })
  }
  if (postgresDataPath !== undefined) {
    if (typeof settings.postgresDataPath === 'string')
      throw new Problem(409, 'no-such-setting', settings.postgresDataPath, { field: 'settings.postgresDataPath' })
    const { path, fallback, workload } = settings.postgresDataPath
    const [from, to] = [String(valueAt(resource, path) ?? fallback), postgresDataPath ?? fallback]
    if (from !== to || postgresDataPath === null) edits[path] = postgresDataPath ?? undefined
    parts.push({
      phrase: `set the Postgres data path of ${nameOf(resource)} to ${to}`,
      forth: dataPath(settings, workload, from, to),
      back: dataPath(settings, workload, to, from),
    })
  }
  return {
    phrases: parts.map(({ phrase }) => phrase),
    ...joinRedirects({ steps: [{ verb: 'patch', object: resource, edits }] }, ...parts.map(({ forth }) => forth)),
    undo: joinRedirects(...parts.map(({ back }) => back)),
  }
}
