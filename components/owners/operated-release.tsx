'use client'

import clsx from 'clsx'
import { type ReactNode, useState } from 'react'
import { ControlNote, useWhyOff } from '@/components/changes/control-note'
import { Review } from '@/components/changes/review'
import { useFieldErrors } from '@/components/exposure/use-field-errors'
import { Field, Input } from '@/components/ui/fields'
import { Card } from '@/components/ui/section'
import { Segmented } from '@/components/ui/segmented'
import type { OperatedView, ReleaseView } from '@/lib/core/features/deploy/release-view'
import type { ObjectRef } from '@/lib/core/model/objects'

const LABELS: Record<string, string> = {
  image: 'Image',
  cpu: 'CPU request',
  cpuLimit: 'CPU limit',
  memory: 'Memory request',
  memoryLimit: 'Memory limit',
}

function ComponentForm({ target, component }: { target: ObjectRef; component: OperatedView }): ReactNode {
  const { name, values, change } = component
  const [typed, setTyped] = useState<Record<string, string>>({})
  const disabled = Boolean(useWhyOff()(change))
  const edited = Object.entries(typed).filter(([key, text]) => text !== values[key])
  const settings = Object.fromEntries(edited.map(([key, text]) => [key, key === 'image' ? text : text.trim() || null]))
  const { review, errorAt } = useFieldErrors(edited.map(([key]) => `settings.${key}`))
  return (
    <>
      <div className="grid grid-cols-2 gap-x-4 gap-y-3 md:grid-cols-4">
        {Object.entries(values).map(([key, value]) => (
          <Field
            key={key}
            label={LABELS[key] ?? key}
            error={errorAt(`settings.${key}`)}
            className={clsx(key === 'image' && 'col-span-full')}
          >
            {(wiring) => (
              <Input
                {...wiring}
                form={review.id}
                disabled={disabled}
                placeholder="Operator’s default"
                className="font-mono text-xs"
                value={typed[key] ?? value}
                onChange={(event) => setTyped({ ...typed, [key]: event.target.value })}
              />
            )}
          </Field>
        ))}
      </div>
      <Review
        {...review}
        intent={
          edited.length > 0 ? { type: 'configure', target, settings: { container: name, ...settings } } : undefined
        }
        onClose={() => setTyped({})}
      />
      <ControlNote control={change} />
    </>
  )
}

/** The images and resources that an owner file has fields for. */
export function OperatedRelease({ view: { root, operated } }: { view: ReleaseView }): ReactNode {
  const [named, setNamed] = useState<string>()
  const component = operated.find(({ name }) => name === named) ?? operated[0]
  if (!component)
    return <Card className="px-4 py-3 text-muted">The operator sets this app’s images, resources and env.</Card>
  return (
    <Card className="flex flex-col gap-3 p-4">
      {operated.length > 1 && (
        <Segmented
          label="Component"
          value={component.name}
          options={operated.map(({ name }) => ({ value: name }))}
          onChange={(name) => setNamed(name)}
        />
      )}
      <ComponentForm key={component.name} target={root} component={component} />
    </Card>
  )
}
