'use client'

import { TriangleAlert } from 'lucide-react'
import { Fragment, type ReactNode } from 'react'
import { Badge } from '@/components/ui/badge'
import { Disclosure } from '@/components/ui/disclosure'
import { Card, Section } from '@/components/ui/section'
import { EmptyState, ProblemState, Skeleton } from '@/components/ui/states'
import { useView } from '@/lib/client/use-topic'
import type { ExposureView, ServiceView } from '@/lib/core/features/exposure/exposure-view'
import type { Published } from '@/lib/core/features/exposure/owner-rules'
import { nameOf } from '@/lib/core/model/objects'
import type { Target } from '@/lib/core/model/target'
import { Address } from './address'
import { NewService } from './new-service'
import { ServicePath } from './service-path'
import { Strays } from './strays'
import { isFaulty } from './tls-lines'

function PublishedAddresses({ title, groups }: Published): ReactNode {
  return (
    <Card role="group" aria-label={title} className="flex flex-col gap-1 px-4 py-3">
      <h3 className="font-medium">{title}</h3>
      {groups.length === 0 && <p className="text-muted">The operator has published none yet.</p>}
      <dl className="grid items-start gap-x-4 sm:grid-cols-[auto_1fr]">
        {groups.map(({ label, urls }) => (
          <Fragment key={label}>
            <dt className="pt-0.5 text-muted">{label}</dt>
            <dd className="flex min-w-0 flex-wrap gap-x-4">
              {urls.map((url) => (
                <Address key={url} text={url} opens={label.startsWith('External')} />
              ))}
            </dd>
          </Fragment>
        ))}
      </dl>
    </Card>
  )
}

function troubleOf({ type, pods, balancer, entries }: ServiceView): string | undefined {
  if (pods?.ready === 0) return 'No endpoints'
  if (type === 'LoadBalancer' && balancer.length === 0) return 'Pending'
  if (entries.some(({ leftBehindBy }) => leftBehindBy)) return 'Left behind'
  if (entries.some(({ certificates }) => certificates.some(isFaulty))) return 'Faulty certificate'
  return entries.some(({ admission }) => admission.state !== 'admitted') ? 'Not admitted' : undefined
}

/** A further Service in one line, which opens to its path. */
function Summary({ service }: { service: ServiceView }): ReactNode {
  const trouble = troubleOf(service)
  return (
    <span className="flex flex-wrap items-center gap-x-2">
      <span className="font-medium text-ink">{nameOf(service.ref)}</span>
      {[service.type, ...service.entries.map(({ ref }) => nameOf(ref))].join(' · ')}
      {trouble && (
        <Badge tone="warn" icon={TriangleAlert}>
          {trouble}
        </Badge>
      )}
    </span>
  )
}

function Paths({ services, published, gateways, unseen, strays, newService }: ExposureView): ReactNode {
  return (
    <>
      {published && <PublishedAddresses {...published} />}
      {services.length === 0 && !newService && (
        <Card>
          <EmptyState title="No Service">Nothing leads to this app yet.</EmptyState>
        </Card>
      )}
      {services.length > 0 && (
        <Card className="divide-y">
          {services.map((service, index) => {
            const path = <ServicePath service={service} all={services} gateways={gateways} unseen={unseen} />
            return index === 0 ? (
              <div key={service.ref.name} className="p-4 pt-3">
                {path}
              </div>
            ) : (
              <Disclosure
                key={service.ref.name}
                summary={<Summary service={service} />}
                className="px-4 py-2 open:pb-4"
              >
                {path}
              </Disclosure>
            )
          })}
        </Card>
      )}
      <NewService offer={newService} />
      <Strays entries={strays} />
    </>
  )
}

export function ExposureSection({ target }: { target: Target }): ReactNode {
  const { value, error } = useView('exposure', target)
  return (
    <Section id="exposure" title="Exposure">
      {value ? (
        <Paths {...value} />
      ) : error ? (
        <Card>
          <ProblemState error={error} />
        </Card>
      ) : (
        <Skeleton className="h-52" />
      )}
    </Section>
  )
}
