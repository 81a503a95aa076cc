import { stringify } from 'yaml'
import { changedFields, mergePatch, toManifest, writtenPath } from '@/lib/core/model/fields'
import { kindOf, qualifiedName } from '@/lib/core/model/kinds'
import { nameOf, refOf } from '@/lib/core/model/objects'
import type { PatchStep, Step } from '@/lib/core/model/plan'
import { valueAt, withValues } from '@/lib/core/model/pointer'
import { redact, redactField } from '@/lib/core/model/redact'

function quoted(word: string): string {
  return /^[\w./=-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`
}

function patchArguments(step: PatchStep): string[] {
  const { object, edits } = step
  const edited = withValues(object, edits)
  // Inside a list, a merge patch would have to repeat every item, hidden values included.
  if (Object.keys(edits).every((path) => writtenPath(object, path) === path)) {
    return ['--type=merge', '-p', JSON.stringify(redact(object.kind, mergePatch(object, edited)))]
  }
  const operations = changedFields(step).map((field) => {
    const { path, before, after: value } = redactField(object.kind, field)
    const parent = path.slice(0, path.lastIndexOf('/'))
    if (valueAt(object, parent) === undefined) {
      return { op: 'add', path: parent, value: redact(object.kind, valueAt(edited, parent), parent) }
    }
    return { op: value === undefined ? 'remove' : before === undefined ? 'add' : 'replace', path, value }
  })
  return ['--type=json', '-p', JSON.stringify(operations)]
}

/** The step as a shell command. */
export function commandFor(step: Step): string {
  if (step.verb === 'wait') return `# wait for ${nameOf(step.until.object)}`
  const { namespace, name } = refOf(step.object)
  const kubectl = (...words: string[]): string =>
    ['kubectl', ...(namespace ? ['-n', namespace] : []), ...words].map(quoted).join(' ')
  const subject = `${qualifiedName(kindOf(step.object))}/${name}`
  if (step.verb === 'delete') return kubectl('delete', subject)
  if (step.verb === 'create') {
    const manifest = stringify(redact(step.object.kind, toManifest(step.object)), { version: '1.1' })
    return `${kubectl('create', '-f', '-')} <<'EOF'\n${manifest}EOF`
  }
  if (step.subresource === 'scale') return kubectl('scale', subject, `--replicas=${step.edits['/spec/replicas']}`)
  if (step.subresource === 'ephemeralcontainers') {
    const {
      image,
      name: container,
      targetContainerName: beside,
    } = (step.edits['/spec/ephemeralContainers'] as Record<string, string>[]).at(-1)!
    return kubectl(
      'debug',
      subject,
      '-it',
      `--image=${image}`,
      `--container=${container}`,
      ...(beside ? [`--target=${beside}`] : []),
    )
  }
  return kubectl('patch', subject, ...(step.subresource ? ['--subresource=status'] : []), ...patchArguments(step))
}
