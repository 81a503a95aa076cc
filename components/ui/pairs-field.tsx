import clsx from 'clsx'
import { Plus, Undo2, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from './button'
import { Input, TextArea } from './fields'

/** Edits laid over a map that may change meanwhile. Null removes an entry. */
export interface PairsDraft {
  edits: Record<string, string | null>
  added: { name: string; text: string }[]
}

export const NO_PAIRS: PairsDraft = { edits: {}, added: [] }

type Present = Record<string, string | undefined>

/** Only what differs from `present`; undefined if nothing does. */
export function readPairs(
  { edits, added }: PairsDraft,
  present: Present = {},
): { changes?: Record<string, string | null>; fault?: string } {
  const filled = added.map(({ name, text }) => [name.trim(), text] as const).filter(([name, text]) => name || text)
  const names = [...Object.keys(present), ...filled.map(([name]) => name)]
  const twice = names.find((name, index) => names.indexOf(name) !== index)
  if (names.includes('')) return { fault: 'One has no name yet.' }
  if (twice) return { fault: `${twice} is given twice. Keep one.` }
  const all = [...Object.entries(edits).filter(([name, text]) => text !== present[name]), ...filled]
  return all.length > 0 ? { changes: Object.fromEntries(all) } : {}
}

interface Props {
  label: string
  /** One entry: "file". */
  noun: string
  /** What its two halves are called, and an example of the first. */
  words: { name: string; text: string; example: string }
  present?: Present
  draft: PairsDraft
  onChange(draft: PairsDraft): void
  error?: string
  disabled?: boolean
  /** The text goes beneath its name, as a file's does. */
  stacked?: boolean
}

/** A map of names to text, each of which can be edited, removed or added. */
export function PairsField({
  label,
  noun,
  words,
  present = {},
  draft,
  onChange,
  error,
  disabled,
  stacked,
}: Props): ReactNode {
  const { edits, added } = draft
  const row = clsx(
    'grid items-start gap-1 font-mono text-xs',
    stacked ? 'grid-cols-[1fr_auto]' : 'grid-cols-[1fr_auto] sm:grid-cols-[3fr_2fr_auto]',
  )
  const box = clsx(
    'field-sizing-content max-h-72 min-h-8 leading-[18px]',
    stacked ? 'order-last col-span-full min-h-14' : 'max-sm:order-last max-sm:col-span-full',
  )
  const edit = (name: string, text: string | null | undefined): void => {
    const others = Object.entries(edits).filter(([other]) => other !== name)
    onChange({ added, edits: Object.fromEntries(text === undefined ? others : [...others, [name, text]]) })
  }
  return (
    <fieldset disabled={disabled} className="col-span-full flex min-w-0 flex-col gap-2">
      <legend className="pb-1 text-xs font-medium">{label}</legend>
      {Object.entries(present).map(([name, text]) => {
        const going = edits[name] === null
        return (
          <div key={name} className={row}>
            <span className={clsx('min-w-0 py-2 wrap-anywhere', going && 'text-muted line-through')}>{name}</span>
            <TextArea
              aria-label={name}
              rows={1}
              disabled={going}
              placeholder={text === undefined ? 'You may not read it.' : undefined}
              className={box}
              value={edits[name] ?? text ?? ''}
              onChange={({ target }) => edit(name, target.value)}
            />
            <Button
              variant="quiet"
              icon={going ? Undo2 : X}
              aria-label={`${going ? 'Keep' : 'Drop'} ${name}`}
              onClick={() => edit(name, going ? undefined : null)}
            />
          </div>
        )
      })}
      {added.map((pair, index) => {
        const set = (part: Partial<typeof pair>): void =>
          onChange({ edits, added: added.with(index, { ...pair, ...part }) })
        return (
          <div key={index} className={row}>
            <Input
              autoFocus
              aria-label={`${words.name} of new ${noun} ${index + 1}`}
              placeholder={words.example}
              value={pair.name}
              onChange={({ target }) => set({ name: target.value })}
            />
            <TextArea
              aria-label={`${words.text} of new ${noun} ${index + 1}`}
              rows={1}
              placeholder={words.text}
              className={box}
              value={pair.text}
              onChange={({ target }) => set({ text: target.value })}
            />
            <Button
              variant="quiet"
              icon={X}
              aria-label={`Drop new ${noun} ${index + 1}`}
              onClick={() => onChange({ edits, added: added.toSpliced(index, 1) })}
            />
          </div>
        )
      })}
      {error && (
        <p role="alert" className="text-xs text-bad wrap-anywhere">
          {error}
        </p>
      )}
      <Button
        small
        icon={Plus}
        className="self-start"
        onClick={() => onChange({ edits, added: [...added, { name: '', text: '' }] })}
      >
        Add {noun}
      </Button>
    </fieldset>
  )
}
