'use client'

import Link from 'next/link'
import type { ReactNode } from 'react'
import { Button } from '@/components/ui/button'
import { Field, Input } from '@/components/ui/fields'
import { Notice } from '@/components/ui/notice'
import { useHref } from '@/lib/client/use-query'
import type { ChangeRequest } from '@/lib/core/features/requests/request'
import type { Requesting } from './use-request'

export function ReasonField({ request: { reason, setReason, result } }: { request: Requesting }): ReactNode {
  return (
    <Field
      label="Reason"
      hint="Someone who may make this change will review it."
      error={result?.error?.message.replace(/^reason: /, '')}
    >
      {(wiring) => (
        <Input
          {...wiring}
          required
          spellCheck
          maxLength={1000}
          value={reason}
          onChange={({ target }) => setReason(target.value)}
        />
      )}
    </Field>
  )
}

export function RequestSent({ request, onClose }: { request: ChangeRequest; onClose(): void }): ReactNode {
  const href = useHref()
  return (
    <div className="flex flex-wrap items-center gap-2">
      <Notice tone="ok" role="status" aria-label="Request" className="min-w-48 flex-1">
        <b className="font-medium">Requested:</b> {request.summary} Nothing changes until it is approved.{' '}
        <Link href={href('/requests', { namespace: request.namespace })} className="text-accent underline">
          See requests
        </Link>
      </Notice>
      <Button onClick={onClose}>Done</Button>
    </div>
  )
}
