'use client'

import { type ComponentProps, createContext, type ReactNode, use, useState } from 'react'
import { Field, Input, Select } from '@/components/ui/fields'
import type { AutoscalerView } from '@/lib/core/features/autoscaling/autoscaling-view'
import { type Draft, type FieldKind, typedValue } from '@/lib/core/features/autoscaling/draft'
import type { Selector } from '@/lib/core/features/autoscaling/spec'
import { isRecord, valueAt, withValues } from '@/lib/core/model/pointer'
import { formatSelector } from '@/lib/core/model/selector'

export interface Form {
  view: AutoscalerView
  draft: Draft
  /** Messages by JSON Pointer. */
  errors: Record<string, string>
  setDraft(draft: Draft): void
}

export const FormContext = createContext<Form | undefined>(undefined)

export function useForm(): Form & { set(path: string, value: unknown): void } {
  const form = use(FormContext)!
  return { ...form, set: (path, value) => form.setDraft(withValues(form.draft, { [path]: value })) }
}

type InputProps = ComponentProps<'input'> & {
  path: string
  kind?: FieldKind
  /** The draft to edit in place of the form's, where the field shows a default. */
  base?: Draft
}

/** One path of the draft. While it has focus it shows what was typed, so that nothing is tidied under the cursor. */
export function DraftInput({ path, kind = 'text', base, ...rest }: InputProps): ReactNode {
  const { draft, errors, setDraft } = useForm()
  const [typed, setTyped] = useState<string>()
  const value = valueAt(base ?? draft, path)
  return (
    <Input
      inputMode={kind === 'number' ? 'numeric' : undefined}
      maxLength={1000}
      value={typed ?? (isRecord(value) ? formatSelector(value as Selector) : String(value ?? ''))}
      onChange={({ target }) => {
        setTyped(target.value)
        setDraft(withValues(base ?? draft, { [path]: typedValue(kind, target.value) }))
      }}
      onBlur={() => setTyped(undefined)}
      {...rest}
      aria-invalid={errors[path] ? true : undefined}
    />
  )
}

export function DraftField({
  label,
  hint,
  className,
  ...input
}: InputProps & { label: string; hint?: string }): ReactNode {
  const { errors } = useForm()
  return (
    <Field label={label} hint={hint} error={errors[input.path]} className={className}>
      {(wiring) => <DraftInput {...wiring} {...input} />}
    </Field>
  )
}

interface ChoiceProps<Value> {
  label: string
  value: Value
  options: readonly (readonly [Value, string])[]
  onChange(value: Value): void
}

export function Choice<Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>): ReactNode {
  return (
    <Field label={label}>
      {(wiring) => (
        <Select {...wiring} value={value} onChange={({ target }) => onChange(target.value as Value)}>
          {options.map(([option, title]) => (
            <option key={option} value={option}>
              {title}
            </option>
          ))}
        </Select>
      )}
    </Field>
  )
}
