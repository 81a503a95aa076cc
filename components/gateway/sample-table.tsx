'use client'

import clsx from 'clsx'
import { type ReactNode, useState } from 'react'
import { Button } from '@/components/ui/button'
import { Input } from '@/components/ui/fields'
import { parseRequest } from '@/lib/core/features/gateway/request'
import type { Sample } from '@/lib/core/features/gateway/samples'
import type { Review } from '@/lib/core/model/review'

interface Props {
  review: Review
  own: string[]
  onChange(own: string[]): void
}

const MOST_OWN = 20

/** Where requests go before and after a move off nginx. Other reviews have no such table. */
export function SampleTable({ review, own, onChange }: Props): ReactNode {
  const [typed, setTyped] = useState('')
  const samples = review.details?.samples as Sample[] | undefined
  if (!samples) return null
  const differing = samples.filter(({ alike }) => !alike).length
  const isValid = Boolean(parseRequest(typed))
  function add(): void {
    if (!isValid) return
    onChange([typed, ...own].slice(0, MOST_OWN))
    setTyped('')
  }
  return (
    <div className="flex flex-col gap-2">
      <div tabIndex={0} role="group" aria-label="Sample requests" className="max-h-64 overflow-auto rounded-md border">
        <table aria-label="Sample requests" className="w-full text-xs">
          <thead className="sticky top-0 bg-raised text-left text-muted">
            <tr className="*:px-2 *:py-1 *:font-medium">
              <th>
                Request ({differing} of {samples.length} differ)
              </th>
              <th>Through nginx</th>
              <th>Through the Gateway</th>
            </tr>
          </thead>
          <tbody className="font-mono">
            {samples.map(({ request, before, after, alike }, index) => (
              <tr
                key={index}
                className={clsx('border-t *:px-2 *:py-1 *:align-top *:wrap-anywhere', !alike && 'bg-warn-soft')}
              >
                <td>{request}</td>
                <td>{before}</td>
                <td className={clsx(alike && 'font-sans text-muted')}>{alike ? 'The same' : after}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div className="flex gap-2">
        <Input
          aria-label="A request of your own"
          placeholder="Try your own: https://host/path X-Canary: always"
          maxLength={2000}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          onKeyDown={(event) => event.key === 'Enter' && (event.preventDefault(), add())}
          className="flex-1"
        />
        <Button disabled={!isValid} onClick={add}>
          Try it
        </Button>
      </div>
    </div>
  )
}
