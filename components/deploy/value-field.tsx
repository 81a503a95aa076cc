import clsx from 'clsx'
import type { ReactNode } from 'react'
import { Checkbox, Field, type FieldWiring, Input, Select, TextArea } from '@/components/ui/fields'
import { PairsField } from '@/components/ui/pairs-field'
import type { Property } from '@/lib/core/features/deploy/template'
import { FILE_WORDS, type Typed } from './typed-values'

interface Props {
  name: string
  property: Property
  value: Typed[string]
  error?: string
  onChange(value: Typed[string]): void
}

const ENV_HINT = 'NAME=value, one to a line. Values never show in reviews or the history.'
const EXAMPLES: Record<string, string> = { secrets: 'DB_PASSWORD=…', 'secret-keys': 'DB_PASSWORD=database/password' }

/** The control for one value of a template's schema. */
export function ValueField({ name, property, value, error, onChange }: Props): ReactNode {
  const { type, format, title = name, description, enum: choices } = property
  if (typeof value === 'object')
    return (
      <PairsField
        stacked
        label={title}
        noun="file"
        words={FILE_WORDS}
        draft={value}
        error={error}
        onChange={onChange}
      />
    )
  if (type === 'boolean') {
    return (
      <Checkbox className="col-span-full" checked={value === true} onChange={({ target }) => onChange(target.checked)}>
        {title}
        {description && <span className="block text-xs text-muted">{description}</span>}
      </Checkbox>
    )
  }

  function control(wiring: FieldWiring): ReactNode {
    const common = {
      ...wiring,
      value: String(value),
      onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
    }
    if (type === 'object' || type === 'array') {
      const example = type === 'array' ? 'One to a line' : (EXAMPLES[property['x-holds'] ?? ''] ?? 'LOG_LEVEL=info')
      return (
        <TextArea
          {...common}
          rows={2}
          placeholder={example}
          className="field-sizing-content max-h-60 min-h-14 font-mono text-xs leading-5"
        />
      )
    }
    if (choices) {
      return (
        <Select {...common}>
          {property.default === undefined && <option value="" />}
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </Select>
      )
    }
    if (format === 'password') return <Input {...common} type="password" autoComplete="new-password" />
    const placeholder = format === 'image' ? 'registry.example.com/shop:1.2.0' : property.default?.toString()
    return <Input {...common} placeholder={placeholder} inputMode={type === 'integer' ? 'numeric' : undefined} />
  }

  return (
    <Field
      label={title}
      hint={description ?? (type === 'object' ? ENV_HINT : undefined)}
      error={error}
      className={clsx((type === 'object' || format === 'image') && 'col-span-full')}
    >
      {control}
    </Field>
  )
}
