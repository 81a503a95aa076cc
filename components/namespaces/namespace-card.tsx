'use client'

import { Fragment, type ReactNode } from 'react'
import { useWhyOff } from '@/components/changes/control-note'
import { DeleteServiceButton } from '@/components/exposure/delete-service-button'
import { Badge } from '@/components/ui/badge'
import { Disclosure } from '@/components/ui/disclosure'
import { Card } from '@/components/ui/section'
import type { Grant } from '@/lib/core/features/deploy/namespace-access'
import type { NamespaceView } from '@/lib/core/features/deploy/namespace-views'
import { QuotaButton } from './quota-button'
import { QuotaMeters } from './quota-meters'

function Grants({ grants }: { grants: Grant[] }): ReactNode {
  return (
    <dl
      className="grid max-h-28 gap-x-4 overflow-y-auto sm:grid-cols-[auto_1fr]"
      tabIndex={grants.length > 5 ? 0 : undefined}
    >
      {grants.map(({ role, members }) => (
        <Fragment key={role}>
          <dt className="text-muted wrap-anywhere">{role}</dt>
          <dd className="min-w-0 wrap-anywhere">{members.join(', ')}</dd>
        </Fragment>
      ))}
    </dl>
  )
}

/** A namespace's quota, who has access to it, and the Services that no app of it uses. */
export function NamespaceCard({ namespace, view }: { namespace: string; view: NamespaceView }): ReactNode {
  const { quota, podSecurity, access, leftovers } = view
  const mayDelete = !useWhyOff()(view.deleteService)
  return (
    <Card className="grid shrink-0 lg:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
      <div className="flex flex-col gap-2 px-4 py-3">
        <div className="flex min-h-6 items-center justify-between gap-2">
          <h2 className="font-semibold">Quota</h2>
          <QuotaButton namespace={namespace} view={view} />
        </div>
        {quota.length > 0 ? (
          <QuotaMeters rows={quota} />
        ) : (
          <p className="text-muted">No quota limits this namespace.</p>
        )}
      </div>
      <div role="group" aria-label="Access" className="flex flex-col gap-1 px-4 py-3 max-lg:border-t lg:border-l">
        <div className="flex min-h-6 items-center justify-between gap-2">
          <h2 className="font-semibold">Access</h2>
          {podSecurity && <Badge>Pod Security: {podSecurity}</Badge>}
        </div>
        {access.own?.length ? (
          <Grants grants={access.own} />
        ) : (
          <p className="text-muted">
            {access.own ? 'No RoleBinding here grants any.' : 'You may not read who has access.'}
          </p>
        )}
        {Boolean(access.everywhere?.length) && (
          <Disclosure summary="Across the cluster">
            <Grants grants={access.everywhere!} />
          </Disclosure>
        )}
      </div>
      {leftovers.length > 0 && (
        <div className="col-span-full flex flex-wrap items-center gap-x-4 border-t px-4 py-2">
          <span className="text-muted">Services that lead to no app:</span>
          {leftovers.map((service) => (
            <div key={service.name} className="flex items-center gap-1 font-medium">
              {service.name}
              {mayDelete && <DeleteServiceButton target={service} />}
            </div>
          ))}
        </div>
      )}
    </Card>
  )
}
