import clsx from 'clsx'
import type { ReactNode } from 'react'
import { AnsiText } from '@/components/logs/ansi-text'
import { LogsLink } from '@/components/logs/logs-link'
import { Badge } from '@/components/ui/badge'
import { Age } from '@/components/ui/time'
import { TONES } from '@/components/ui/tone'
import type { Finding } from '@/lib/core/features/diagnosis/finding'
import { counted } from '@/lib/core/model/words'
import { PanelLink, podQuery } from './panel-link'

const NAMED_PODS = 3

function Row({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="grid gap-x-3 sm:grid-cols-[5rem_minmax(0,1fr)]">
      <dt className="text-muted max-sm:text-xs">{title}</dt>
      <dd className="min-w-0 wrap-anywhere">{children}</dd>
    </div>
  )
}

function Pods({ finding: { pods, podCount }, namespace }: Props): ReactNode {
  const named = pods.slice(0, NAMED_PODS)
  return (
    <span className="-my-0.5 flex flex-wrap items-center gap-x-3">
      {named.map((name) => (
        <PanelLink
          key={name}
          opens={podQuery({ namespace, name })}
          className="font-mono text-xs leading-6 text-accent underline"
        >
          {name}
        </PanelLink>
      ))}
      {podCount > named.length && <span className="text-muted">and {podCount - named.length} more</span>}
    </span>
  )
}

interface Props {
  finding: Finding
  namespace: string
  /** The change that came just before. */
  suspect?: ReactNode
}

/** The cause in a sentence, then the evidence and the next step. */
export function FindingCard({ finding, namespace, suspect }: Props): ReactNode {
  const { cause, headline, evidence, log, next, run, components, podCount, since, endedAt } = finding
  const { text, fill, icon: Icon } = TONES[endedAt ? 'warn' : 'bad']
  return (
    <article
      aria-label={headline}
      data-cause={cause}
      className={clsx(
        'min-w-0 overflow-hidden rounded-lg border bg-surface',
        endedAt ? 'border-warn/40' : 'border-bad/40',
      )}
    >
      <div className={clsx('flex flex-wrap items-center gap-x-3 gap-y-1 px-4 py-2', fill)}>
        <p
          role={endedAt ? undefined : 'alert'}
          className="flex min-w-0 grow basis-72 gap-2 font-semibold wrap-anywhere"
        >
          <Icon aria-hidden className={clsx('mt-0.5 size-4 shrink-0', text)} />
          {headline}
        </p>
        <div className="flex min-h-6 flex-wrap items-center gap-x-3 gap-y-1 text-xs text-muted">
          {components.map((name) => (
            <Badge key={name}>{name}</Badge>
          ))}
          {podCount > 0 && <span>{counted(podCount, 'pod')}</span>}
          {endedAt ? (
            <span>
              Last <Age at={endedAt} ago />
            </span>
          ) : (
            since && (
              <span>
                For <Age at={since} />
              </span>
            )
          )}
          {run && (
            <LogsLink
              small
              of={{ apiVersion: 'v1', kind: 'Pod', namespace, name: run.pod }}
              container={run.container}
              previous={run.previous}
            />
          )}
        </div>
      </div>
      <dl className="flex flex-col gap-2 px-4 py-3">
        {evidence.length > 0 && (
          <Row title="Evidence">
            {evidence.map((line, index) => (
              <p key={index}>{line}</p>
            ))}
          </Row>
        )}
        {log && (
          <Row title="Last lines">
            {log.note ?? (
              <div className="rounded-md border bg-page px-3 py-1.5 font-mono text-xs leading-5 whitespace-pre-wrap">
                {log.lines.map((line, index) => (
                  <p key={index}>
                    <AnsiText text={line} />
                  </p>
                ))}
              </div>
            )}
          </Row>
        )}
        {suspect && <Row title="Just before">{suspect}</Row>}
        <Row title="Next step">{next}</Row>
        {podCount > 0 && (
          <Row title={podCount === 1 ? 'Pod' : 'Pods'}>
            <Pods finding={finding} namespace={namespace} />
          </Row>
        )}
      </dl>
    </article>
  )
}
