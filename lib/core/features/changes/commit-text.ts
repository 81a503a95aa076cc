import type { ChangeRecord } from '@/lib/core/model/change'
import { isBookkeeping } from '@/lib/core/model/fields'
import { nameOf } from '@/lib/core/model/objects'
import { dotted } from '@/lib/core/model/pointer'

function show(value: unknown): string {
  if (value === undefined) return 'unset'
  return typeof value === 'object' || String(value).length > 200 ? '…' : JSON.stringify(value)
}

/** Indented, it is a code block: a forge finds no mention, link or slash command in it. */
function asText(lines: string[]): string {
  return lines
    .flatMap((line) => line.split(/\r\n?|\n/))
    .map((line) => `    ${line}`)
    .join('\n')
}

/** For a commit and its pull request. It is made from the record alone, which holds no secret or env value. */
export function describeCommit(
  record: ChangeRecord,
  repository: string,
  origin: string,
): { title: string; body: string } {
  const { id, cluster, summary, reason, user, requestedBy, steps, warnings, revertAt, delivery } = record
  const own = steps.filter(({ source }) => source?.repository === repository)
  const changes = own.flatMap(({ verb, object, fields }) => {
    const name = `${nameOf(object)} in ${object.namespace}`
    if (verb !== 'patch') return `${verb} ${name}`
    return fields
      .filter((field) => !isBookkeeping(field))
      .map(({ path, before, after }) => `${name}: ${dotted(path)} ${show(before)} -> ${show(after)}`)
  })
  const accepted = warnings.filter(({ needsConsent }) => needsConsent).map(({ message }) => message)
  const sections = [
    reason && `Reason:\n\n${asText([reason])}`,
    `What the cluster gets, proved by a render:\n\n${asText(changes)}`,
    accepted.length > 0 && `Accepted:\n\n${asText(accepted)}`,
    delivery?.via === 'both' &&
      'This is in the cluster already. Closing it unmerged lets the reconciler put the old values back.',
    revertAt && `It is to be undone at ${revertAt}.`,
    asText([`Cluster: ${cluster}`, `By: ${user}`, ...(requestedBy ? [`Requested by: ${requestedBy}`] : [])]),
    `Follow it in Trimtab: ${origin}/changes?${new URLSearchParams({ cluster, change: id })}`,
  ]
  return {
    title: summary.replace(/\s+/g, ' ').replace(/\.$/, '').slice(0, 200),
    body: sections.filter(Boolean).join('\n\n'),
  }
}
