'use client'

import { SearchX, Trash2 } from 'lucide-react'
import Link from 'next/link'
import { type ReactNode, useState } from 'react'
import { useWhyOff } from '@/components/changes/control-note'
import { ReviewDialog } from '@/components/changes/review-dialog'
import { FindingCard } from '@/components/diagnosis/finding-card'
import { EventList } from '@/components/events/event-list'
import { LogsLink } from '@/components/logs/logs-link'
import { TerminalLink } from '@/components/terminal/terminal-link'
import { Button } from '@/components/ui/button'
import { CodeBlock } from '@/components/ui/code-block'
import { Dialog } from '@/components/ui/dialog'
import { HealthMark } from '@/components/ui/health'
import { Card, Section } from '@/components/ui/section'
import { Segmented } from '@/components/ui/segmented'
import { EmptyState, ProblemState, Skeleton } from '@/components/ui/states'
import { setQuery, useHref } from '@/lib/client/use-query'
import { useView } from '@/lib/client/use-topic'
import { appPath } from '@/lib/core/features/apps/app-path'
import type { PodView } from '@/lib/core/features/diagnosis/pod-view'
import { nameOf, type ObjectRef } from '@/lib/core/model/objects'
import { ContainerCards } from './pod-panel-containers'
import { Timeline } from './pod-panel-timeline'

const TABS = [{ value: 'Overview' }, { value: 'YAML' }] as const

function Summary({ view: { row, app, ip, qos } }: { view: PodView }): ReactNode {
  const href = useHref()
  const facts = {
    Status: <HealthMark health={row.health}>{row.status}</HealthMark>,
    Ready: `${row.ready}/${row.total}`,
    Restarts: `${row.restarts}`,
    Node: row.node ?? 'None yet',
    App: app ? (
      <Link href={href(appPath(app))} className="text-accent underline">
        {nameOf(app)}
      </Link>
    ) : (
      'None'
    ),
    Namespace: row.namespace,
    Address: ip ?? 'None',
    'QoS class': qos,
  }
  return (
    <dl className="grid grid-cols-2 gap-x-4 gap-y-2.5 sm:grid-cols-4">
      {Object.entries(facts).map(([name, value]) => (
        <div key={name} className="min-w-0">
          <dt className="text-xs text-muted">{name}</dt>
          <dd className="wrap-anywhere">{value}</dd>
        </div>
      ))}
    </dl>
  )
}

function Overview({ pod, view }: { pod: ObjectRef; view: PodView }): ReactNode {
  const { findings, containers, noUsage, timeline, events } = view
  return (
    <>
      {findings.map((finding) => (
        <FindingCard key={finding.key} finding={finding} namespace={pod.namespace} />
      ))}
      <Summary view={view} />
      <Section title="Containers" hint={noUsage}>
        <ContainerCards pod={pod} containers={containers} />
      </Section>
      <Section title="Start">
        <Timeline steps={timeline} />
      </Section>
      <Section title="Events">
        {events?.length ? (
          <Card>
            <EventList events={events} />
          </Card>
        ) : (
          <p className="text-muted">{events ? 'No recent events.' : `You may not list events in ${pod.namespace}.`}</p>
        )}
      </Section>
    </>
  )
}

/** One pod, opened by `?pod=NAMESPACE/NAME` on any page. */
export function PodPanel({ path }: { path: string }): ReactNode {
  const [namespace = '', name = ''] = path.split('/')
  const pod = { apiVersion: 'v1', kind: 'Pod', namespace, name }
  const { value: view, error } = useView('pod', pod)
  const [tab, setTab] = useState<'Overview' | 'YAML'>('Overview')
  const [deleting, setDeleting] = useState(false)
  const whyOff = useWhyOff()(view?.remove)
  return (
    <>
      <Dialog shape="panel" title={`Pod ${name}`} onClose={() => setQuery({ pod: undefined })}>
        {error?.code === 'not-found' ? (
          <EmptyState icon={SearchX} title="This pod is gone">
            {error.message} A pod that replaces it may have another name.
          </EmptyState>
        ) : error ? (
          <ProblemState error={error} />
        ) : !view ? (
          <Skeleton className="h-96" />
        ) : (
          <>
            <div className="flex flex-wrap items-center gap-2">
              <Segmented label="View" value={tab} options={TABS} onChange={(chosen) => setTab(chosen)} />
              <span className="ml-auto flex gap-2">
                <LogsLink of={pod} />
                <TerminalLink pod={pod} />
                <Button
                  variant="danger"
                  icon={Trash2}
                  disabled={Boolean(whyOff)}
                  title={whyOff}
                  onClick={() => setDeleting(true)}
                >
                  Delete
                </Button>
              </span>
            </div>
            {tab === 'Overview' ? (
              <Overview pod={pod} view={view} />
            ) : (
              <>
                <p className="text-muted">Read-only. Environment values are hidden, and managedFields left out.</p>
                <CodeBlock text={view.yaml} label="YAML" className="max-h-none" />
              </>
            )}
          </>
        )}
      </Dialog>
      {deleting && (
        <ReviewDialog
          title="Delete a pod"
          intent={{ type: 'delete-pod', target: pod }}
          onClose={() => setDeleting(false)}
        />
      )}
    </>
  )
}
