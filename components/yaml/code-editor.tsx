'use client'

import type { CompletionSource } from '@codemirror/autocomplete'
import { yaml, yamlLanguage } from '@codemirror/lang-yaml'
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language'
import { EditorState, Prec } from '@codemirror/state'
import { EditorView, keymap } from '@codemirror/view'
import { tags } from '@lezer/highlight'
import { basicSetup } from 'codemirror'
import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react'
import { type KindSchema, suggest } from '@/lib/core/features/edit/completion'

const colour = (name: string): string => `var(--color-${name})`

const HIGHLIGHT = HighlightStyle.define([
  { tag: tags.propertyName, color: colour('accent') },
  { tag: [tags.comment, tags.punctuation, tags.meta], color: colour('muted') },
])

const THEME = EditorView.theme({
  '&': { maxHeight: '62vh', fontSize: '12px', backgroundColor: colour('surface') },
  '&.cm-focused': { outline: `2px solid ${colour('accent')}`, outlineOffset: '-1px' },
  '.cm-scroller': { fontFamily: 'var(--font-mono)', lineHeight: '20px' },
  '.cm-gutters': { backgroundColor: colour('page'), color: colour('muted'), borderColor: colour('line') },
  '.cm-activeLine, .cm-activeLineGutter': { backgroundColor: 'transparent' },
  '.cm-cursor': { borderColor: colour('ink') },
  '.cm-selectionBackground': { background: `${colour('edge')} !important` },
  '.cm-tooltip, .cm-panels, .cm-textfield, .cm-button, .cm-foldPlaceholder': {
    background: colour('raised'),
    color: colour('ink'),
    borderColor: colour('edge'),
  },
  '.cm-tooltip-autocomplete ul li[aria-selected]': { background: colour('accent'), color: colour('on-accent') },
  '.cm-completionIcon': { display: 'none' },
})

interface Props {
  label: string
  /** While it is editable, only the text to begin with. */
  text: string
  editable: boolean
  schema?: KindSchema
  onChange(text: string): void
  onSubmit(): void
}

/** Tab is left to the browser, so that the keyboard can always leave. */
export function CodeEditor({ label, text, editable, schema, onChange, onSubmit }: Props): ReactNode {
  const parent = useRef<HTMLDivElement>(null)
  const view = useRef<EditorView>(undefined)
  const latest = useEffectEvent(() => ({ text, schema, onChange, onSubmit }))

  useEffect(() => {
    const autocomplete: CompletionSource = ({ state, pos, explicit }) => {
      const known = latest().schema
      const found = known && suggest(known, state.doc.toString(), pos)
      return found && (explicit || found.from < pos) ? { ...found, validFor: /^\w+$/ } : null
    }
    const extensions = [
      basicSetup,
      yaml(),
      THEME,
      syntaxHighlighting(HIGHLIGHT),
      EditorView.lineWrapping,
      EditorState.readOnly.of(!editable),
      EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
      yamlLanguage.data.of({ autocomplete }),
      Prec.high(keymap.of([{ key: 'Mod-Enter', run: () => (latest().onSubmit(), true) }])),
      EditorView.updateListener.of(
        ({ docChanged, state }) => editable && docChanged && latest().onChange(state.doc.toString()),
      ),
    ]
    const made = (view.current = new EditorView({ doc: latest().text, extensions, parent: parent.current! }))
    if (editable) made.focus()
    return () => made.destroy()
  }, [editable, label])

  useEffect(() => {
    const { doc } = view.current!.state
    if (!editable && doc.toString() !== text)
      view.current!.dispatch({ changes: { from: 0, to: doc.length, insert: text } })
  }, [editable, text])

  return <div ref={parent} className="isolate min-w-0 overflow-hidden rounded-lg border" />
}
