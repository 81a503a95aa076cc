import { stringify } from 'yaml'
import { kindOf, qualifiedName } from '@/lib/core/kube/kinds'
import { nameOf, refOf } from '@/lib/core/kube/objects'
import { valueAt, withValues } from '@/lib/core/kube/pointer'
import { fieldsOf, manifestOf, mergePatch, writtenPath } from './fields'
import type { PatchStep, Step } from './plan'
import { redact, redactField } from './redact'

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
  const operations = fieldsOf(step).map((field) => {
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
  const kubectl = (...words: string[]): string => ['kubectl', '-n', namespace, ...words].map(quoted).join(' ')
  const subject = `${qualifiedName(kindOf(step.object))}/${name}`
  if (step.verb === 'delete') return kubectl('delete', subject)
  if (step.verb === 'create') {
    const manifest = stringify(redact(step.object.kind, manifestOf(step.object)), { version: '1.1' })
    return `${kubectl('create', '-f', '-')} <<'EOF'\n${manifest}EOF`
  }
  if (step.subresource) return kubectl('scale', subject, `--replicas=${step.edits['/spec/replicas']}`)
  return kubectl('patch', subject, ...patchArguments(step))
}
