import { SECRET } from '@/lib/core/model/kinds'
import { nameOf } from '@/lib/core/model/objects'
import { notice } from '@/lib/core/model/plan'
import { pointer, valueAt } from '@/lib/core/model/pointer'
import { containerAt, create, edit, type Job, POD, readExisting, readOwn, refuse, say } from './attach-job'
import { attachedName } from './made-for'
import { listUses } from './references'

/** Counts a Secret's edits. The pod template repeats it, so that pods restart and no digest of a value is shown. */
const REVISION = pointer('metadata', 'annotations', 'trimtab.dev/revision')
const SEEN_REVISIONS = pointer('spec', 'template', 'metadata', 'annotations', 'trimtab.dev/secret-revisions')

function writeSecret(job: Job, name: string, values: Map<string, string | null>, own: boolean): void {
  const live = own ? readOwn(job, SECRET, name) : readExisting(job, SECRET, name)
  const data = [...values].map(
    ([key, value]) => [key, value === null ? undefined : Buffer.from(value).toString('base64')] as const,
  )
  if (!live) {
    const given = data.filter(([, value]) => value !== undefined)
    if (given.length > 0) create(job, SECRET, name, { type: 'Opaque', data: Object.fromEntries(given) }, own)
    return
  }
  const changed = data.filter(([key, value]) => valueAt(live, pointer('data', key)) !== value)
  const revision = (Number(valueAt(live, REVISION)) || 0) + Number(changed.length > 0)
  const edits = Object.fromEntries(changed.map(([key, value]) => [pointer('data', key), value]))
  if (changed.length > 0)
    job.steps.push({ verb: 'patch', object: live, edits: { ...edits, [REVISION]: String(revision) } })
  const seen = new URLSearchParams(String(valueAt(job.workload, SEEN_REVISIONS) ?? ''))
  seen.set(name, String(revision))
  if (revision > 0) edit(job, { [SEEN_REVISIONS]: seen.toString() })
}

export function attachSecrets(job: Job): void {
  const { secrets = {}, secretRefs = {}, secretKeys = {} } = job.wanted
  const own = attachedName(job.workload, 'secrets')
  const twice = Object.keys(secrets).find((name) => Object.hasOwn(secretRefs, name))
  if (twice) refuse(job, 'secretRefs', `${twice} is also given as a secret value. Keep one.`)
  // The own Secret serves every container, so only the first uses bare names as keys.
  const prefix = job.at === `${POD}/containers/0` ? '' : `${containerAt(job.workload, job.at).name}.`
  const sources = new Map([
    ...Object.entries(secrets).map(
      ([name, value]) => [name, value === null ? null : `${own}/${prefix}${name}`] as const,
    ),
    ...Object.entries(secretRefs),
  ])
  const { env: old = [] } = containerAt(job.workload, job.at)
  const added = [...sources.keys()]
    .filter((name) => !old.some((entry) => entry.name === name))
    .map((name) => ({ name }))
  // New ones go first, since a variable can refer only to those before it.
  const env = [...added, ...old].flatMap((entry) => {
    const source = sources.get(entry.name)
    if (!source) return source === null ? [] : entry
    const [name, key] = source.split('/')
    return { name: entry.name, valueFrom: { secretKeyRef: { name, key } } }
  })
  edit(job, { [`${job.at}/env`]: env })

  const writes = new Map([[own, new Map(Object.entries(secrets).map(([name, value]) => [prefix + name, value]))]])
  for (const [source, value] of Object.entries(secretKeys)) {
    const [name = '', key = ''] = source.split('/')
    if (!listUses(job.workload).some((use) => use.kind === SECRET && use.name === name))
      refuse(job, 'secretKeys', `${nameOf(job.workload)} does not refer to Secret ${name}.`)
    writes.set(name, (writes.get(name) ?? new Map()).set(key, value))
    if (name !== own)
      job.warnings.push(
        notice(
          'shared-secret',
          `Whatever else reads Secret ${name} gets the new value too, at the latest when it restarts.`,
        ),
      )
  }
  for (const [name, values] of writes)
    if (values.size > 0) writeSecret(job, name, values, name === own && Object.keys(secrets).length > 0)
  say(job, secrets, 'set secret', 'unset secret')
  say(job, secretRefs, 'refer to a Secret for', 'unset')
  say(job, secretKeys, 'replace', '')
}
