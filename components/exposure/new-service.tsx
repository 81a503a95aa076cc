'use client'

import { Plus } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { ControlNote, useWhyOff } from '@/components/changes/control-note'
import { Review } from '@/components/changes/review'
import { Button } from '@/components/ui/button'
import { Field, Input } from '@/components/ui/fields'
import { Card } from '@/components/ui/section'
import type { ExposureView } from '@/lib/core/features/exposure/exposure-view'
import { nameOf } from '@/lib/core/model/objects'
import { useFieldErrors } from './use-field-errors'

/** Stays mounted once the Service exists, so that the change can still be followed and undone here. */
export function NewService({ offer }: { offer: ExposureView['newService'] }): ReactNode {
  const [port, setPort] = useState<string>()
  const { review, errorAt } = useFieldErrors(['port'])
  const whyOff = useWhyOff()(offer)
  const drafting = offer && port !== undefined
  // Whatever is not a number is sent as 0, which the server refuses in its own words.
  const number = /^\s*\d+\s*$/.test(port ?? '') ? Number(port) : port ? 0 : undefined
  return (
    <>
      {offer && (
        <Card className="flex flex-wrap items-start justify-between gap-3 p-4">
          <div className="flex flex-col gap-1">
            <p>{nameOf(offer.target)} has no Service that could be exposed, so it has no stable address.</p>
            {whyOff && <ControlNote control={offer} />}
          </div>
          {drafting ? (
            <Field label="Port of its pods" error={errorAt('port')} className="w-56">
              {(wiring) => (
                <Input
                  {...wiring}
                  autoFocus
                  form={review.id}
                  inputMode="numeric"
                  placeholder="8080"
                  value={port}
                  onChange={({ target }) => setPort(target.value)}
                />
              )}
            </Field>
          ) : (
            <Button icon={Plus} disabled={Boolean(whyOff)} onClick={() => setPort(String(offer.ports[0] ?? ''))}>
              Add a Service
            </Button>
          )}
        </Card>
      )}
      <Review
        intent={drafting ? { type: 'service-type', target: offer.target, to: 'ClusterIP', port: number } : undefined}
        onClose={() => setPort(undefined)}
        {...review}
      />
    </>
  )
}
