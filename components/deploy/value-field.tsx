import clsx from 'clsx'
import type { ReactNode } from 'react'
import { Checkbox, Field, type FieldWiring, Input, Select, TextArea } from '@/components/ui/fields'
import type { Property } from '@/lib/core/features/deploy/template'

interface Props {
  name: string
  property: Property
  value: string | boolean
  error?: string
  onChange(value: string | boolean): void
}

const ENV_HINT = 'NAME=value, one to a line. Values never show in reviews or the history.'

/** The control for one value of a template's schema. */
export function ValueField({ name, property, value, error, onChange }: Props): ReactNode {
  const { type, format, title = name, description, enum: choices } = property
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
    if (type === 'object')
      return <TextArea {...common} rows={3} placeholder="LOG_LEVEL=info" className="font-mono text-xs leading-5" />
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
