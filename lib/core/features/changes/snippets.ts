import { Block, type Body, writeHcl } from '@/lib/core/model/hcl'
import { stringify } from 'yaml'
import { changedFields, isBookkeeping, writtenPath } from '@/lib/core/model/fields'
import { nameOf } from '@/lib/core/model/objects'
import type { Claim } from '@/lib/core/model/owner'
import type { DeleteStep, PatchStep } from '@/lib/core/model/plan'
import { dotted, isRecord, valueAt, withValues } from '@/lib/core/model/pointer'
import { redact } from '@/lib/core/model/redact'

/** Maps whose keys are data, so the provider takes them as attributes. */
const HCL_MAPS = ['labels', 'annotations', 'requests', 'limits']

/** The provider's blocks are the API's objects in snake case, and a list of them is named in the singular. */
function toBody(values: Record<string, unknown>): Body {
  const entries = Object.entries(values).map(([key, value]) => {
    const name = key.replace(/(?<=[a-z])[A-Z]+/g, (upper) => `_${upper.toLowerCase()}`)
    const blocks = HCL_MAPS.includes(key) ? [] : [value].flat().filter(isRecord)
    if (blocks.length === 0) return [name, value]
    return [Array.isArray(value) ? name.replace(/s$/, '') : name, blocks.map((block) => new Block(toBody(block)))]
  })
  return Object.fromEntries(entries)
}

/** What to commit, where the owner is outside the cluster. */
export function snippetFor(step: PatchStep | DeleteStep, language: Claim['language']): string {
  if (language === 'hcl' && step.terraform) return step.terraform
  if (step.verb === 'delete') return `# Remove ${nameOf(step.object)}.`
  const { apiVersion, kind, metadata } = step.object
  const edited = withValues(step.object, step.edits)
  const fields = changedFields(step).filter((field) => !isBookkeeping(field))
  const paths = fields.map(({ path }) => writtenPath(step.object, path))
  const values = Object.fromEntries(paths.map((path) => [path, valueAt(edited, path)]))
  const removed = paths.filter((path) => values[path] === undefined).map((path) => `# Remove ${dotted(path)}.`)
  const head = { apiVersion, kind, metadata: { name: metadata.name, namespace: metadata.namespace } }
  const body =
    language === 'hcl'
      ? [writeHcl(toBody(redact(kind, withValues({}, values)))).trimEnd()]
      : [stringify(redact(kind, withValues(head, values)), { version: '1.1' }).trimEnd()]
  return [...body, ...removed].join('\n')
}
