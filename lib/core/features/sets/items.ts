import { isRecord } from '@/lib/core/model/pointer'
import { capitalised } from '@/lib/core/model/words'
import type { SetItem } from './saved-set'

type Stored = SetItem['intent']

function fieldsOf(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {}
}

/** "image", "env LOG_LEVEL". */
function nameSettings({ settings }: Stored): string[] {
  return Object.entries(fieldsOf(settings))
    .filter(([key]) => key !== 'container')
    .flatMap(([key, value]) => (isRecord(value) ? Object.keys(value).map((name) => `${key} ${name}`) : key))
}

/** The same for two intents of which the later overrules the earlier. */
function matter(intent: Stored): string {
  const { kind, namespace, name } = fieldsOf(intent.target)
  const where = [String(kind).toLowerCase(), namespace, name]
  if (['scale', 'stop', 'start'].includes(intent.type))
    return JSON.stringify(['count', where, intent.component ?? 'all'])
  if (intent.type !== 'configure') return JSON.stringify(intent)
  return JSON.stringify([where, fieldsOf(intent.settings).container, nameSettings(intent).sort()])
}

/** A new count or image for the same thing takes the place of the old one. */
export function addItems(items: SetItem[], added: SetItem[]): SetItem[] {
  return [...new Map([...items, ...added].map((item) => [matter(item.intent), item])).values()]
}

/** An intent in a few words, without asking the cluster. */
export function labelIntent(intent: Stored): string {
  const { type, component, replicas, autoscaler, to, change, template } = intent
  const { name = '', namespace } = { ...intent, ...fieldsOf(intent.target) } as Record<string, unknown>
  const what = `${component && component !== 'all' ? `${component} of ` : ''}${name}${namespace ? ` in ${namespace}` : ''}`
  const { image } = fieldsOf(intent.settings)
  const settings = nameSettings(intent).map((key) =>
    key === 'image' ? `image ${String(image).split('/').at(-1)}` : key,
  )
  if (type === 'scale') return `${autoscaler === 'pin' ? 'Pin' : 'Scale'} ${what} to ${replicas ?? 'what it inherits'}`
  const detail = settings.join(', ') || (to ?? template ?? change)
  return `${capitalised(type.replace('-', ' '))} ${what}`.trim() + (detail ? `: ${detail}` : '')
}
