import type { ReactNode } from 'react'
import { Button } from '@/components/ui/button'
import { Field, Input } from '@/components/ui/fields'

/** It opens the page that was asked for with `?token=`, just as the printed URL does. */
export function TokenForm({ back }: { back: string }): ReactNode {
  const { pathname, searchParams } = new URL(back, 'http://trimtab.invalid')
  searchParams.delete('token')
  return (
    <form action={pathname} className="flex flex-col gap-4">
      <p className="text-muted">Open the URL that Trimtab printed in your terminal, or paste it here.</p>
      {[...searchParams].map(([name, value], index) => (
        <input key={index} type="hidden" name={name} value={value} />
      ))}
      <Field label="Launch token or URL">
        {(wiring) => <Input {...wiring} name="token" required autoFocus className="font-mono" />}
      </Field>
      <Button type="submit" variant="primary">
        Open Trimtab
      </Button>
    </form>
  )
}
