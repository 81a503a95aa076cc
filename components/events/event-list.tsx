import clsx from 'clsx'
import { TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { PanelLink, podQuery } from '@/components/diagnosis/panel-link'
import { Age } from '@/components/ui/time'
import type { FoldedEvent } from '@/lib/core/features/events/fold'

function Subject({ event: { kind, name, objects }, namespace }: { event: FoldedEvent; namespace: string }): ReactNode {
  return (
    <span className="flex min-w-0 gap-1.5 text-xs leading-6 whitespace-nowrap text-muted @max-3xl:col-span-full">
      {kind === 'Pod' ? (
        <PanelLink opens={podQuery({ namespace, name })} title={name} className="truncate font-mono hover:underline">
          {name}
        </PanelLink>
      ) : (
        <span title={`${kind} ${name}`} className="truncate">{`${kind} ${name}`}</span>
      )}
      {objects > 1 && <span>and {objects - 1} more</span>}
    </span>
  )
}

/** With a `namespace`, each event names its object. */
export function EventList({ events, namespace }: { events: FoldedEvent[]; namespace?: string }): ReactNode {
  return (
    <ul className="@container divide-y">
      {events.map((event) => (
        <li
          key={event.key}
          className={clsx(
            'grid grid-cols-[minmax(0,1fr)_auto] items-baseline gap-x-3 px-3 py-1',
            namespace ? '@3xl:grid-cols-[10rem_minmax(0,1fr)_18rem_7.5rem]' : '@xl:grid-cols-[9rem_minmax(0,1fr)_7rem]',
          )}
        >
          <span className={clsx('truncate leading-6', event.warning ? 'font-medium text-warn' : 'text-muted')}>
            {event.warning && (
              <TriangleAlert role="img" aria-label="Warning" className="mr-1.5 mb-0.5 inline size-3.5" />
            )}
            <span title={event.reason}>{event.reason}</span>
          </span>
          <span className={clsx('text-right text-muted', namespace ? '@3xl:order-last' : '@xl:order-last')}>
            {event.count > 1 && (
              <span title={`${event.count} times`} className="mr-2 rounded bg-raised px-1 text-xs text-ink">
                ×{event.count.toLocaleString('en')}
              </span>
            )}
            <Age at={event.lastAt} ago />
          </span>
          <span className={clsx('wrap-anywhere', namespace ? '@max-3xl:col-span-full' : '@max-xl:col-span-full')}>
            {event.message}
          </span>
          {namespace && <Subject event={event} namespace={namespace} />}
        </li>
      ))}
    </ul>
  )
}
