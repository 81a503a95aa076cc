import type { Facts } from '@/lib/core/model/facts'
import type { Workload } from '@/lib/core/model/objects'
import { pointer, valueAt } from '@/lib/core/model/pointer'
import { type Attached, edit, type Job, POD, refuse } from './attach-job'
import { attachFiles, attachVolume } from './attach-mounts'
import { attachSecrets } from './attach-secrets'
import type { Attachments } from './attachment-fields'

// What a container has besides its image: secrets, files, a volume, a command. A deploy and a release both add them here.

/** `at` is the container's path. The workload has no uid while it is still to be deployed. */
export function attach(
  facts: Facts,
  workload: Workload,
  at: string,
  wanted: Attachments & { env?: unknown },
): Attached {
  const job: Job = {
    facts,
    workload,
    at,
    wanted,
    input: workload.metadata.uid ? 'settings' : 'values',
    steps: [],
    phrases: [],
    warnings: [],
  }
  for (const key of ['secrets', 'secretRefs'] as const) {
    const twice = Object.keys(wanted[key] ?? {}).find((name) => valueAt(wanted.env, pointer(name)) !== undefined)
    if (twice) refuse(job, key, `${twice} is also given as a plain variable. Keep one.`)
  }
  const { command, args, pullSecret } = wanted
  const plain = [
    ['the command', `${at}/command`, command],
    ['the arguments', `${at}/args`, args],
    ['the pull secret', `${POD}/imagePullSecrets`, pullSecret && [{ name: pullSecret }]],
  ] as const
  for (const [words, path, value] of plain) {
    if (value === undefined) continue
    edit(job, { [path]: value })
    job.phrases.push(`${value?.length ? 'set' : 'remove'} ${words}`)
  }
  attachSecrets(job)
  attachFiles(job)
  attachVolume(job)
  return { workload: job.workload, steps: job.steps, phrases: job.phrases, warnings: job.warnings }
}
