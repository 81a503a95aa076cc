'use client'

import type { ReactNode } from 'react'
import { Field, TextArea } from '@/components/ui/fields'
import type { Draft } from '@/lib/core/features/autoscaling/draft'
import { parseSpec, toYaml } from '@/lib/core/features/autoscaling/formats/spec-text'
import { errorMessage } from '@/lib/core/model/problem'
import { useForm } from './draft-fields'

/** What was typed. It stands until the form moves on from `over`. */
export interface Typed {
  text: string
  over: Draft
  error?: string
}

/** The draft as YAML. Text that reads as a policy goes straight into the form, and stays as it was typed. */
export function YamlPane({ typed, onTyped }: { typed?: Typed; onTyped(typed: Typed): void }): ReactNode {
  const { draft, setDraft } = useForm()
  const text = typed?.text ?? toYaml(draft)

  function type(next: string): void {
    try {
      const spec = parseSpec(next)
      setDraft(spec)
      onTyped({ text: next, over: spec })
    } catch (error) {
      setDraft(draft)
      onTyped({ text: next, over: draft, error: errorMessage(error) })
    }
  }

  return (
    <Field label="Policy as YAML" error={typed?.error}>
      {(wiring) => (
        <TextArea
          {...wiring}
          value={text}
          wrap="off"
          rows={Math.min(text.split('\n').length + 1, 28)}
          onChange={({ target }) => type(target.value)}
          className="font-mono text-xs leading-5"
        />
      )}
    </Field>
  )
}
