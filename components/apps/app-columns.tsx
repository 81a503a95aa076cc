import clsx from 'clsx'
import { Activity, Globe, Star } from 'lucide-react'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { HealthMark } from '@/components/ui/health'
import type { Column } from '@/components/ui/table-row'
import { Age } from '@/components/ui/time'
import { useHref } from '@/lib/client/use-query'
import { favouriteKey } from '@/lib/core/features/apps/app-order'
import { appPath } from '@/lib/core/features/apps/app-path'
import type { AppRow } from '@/lib/core/features/apps/app-rows'
import { mainImage, splitImage } from '@/lib/core/features/apps/image'
import { formatUse } from '@/lib/core/features/pods/pod-sizes'
import { useFavourites } from './use-favourites'

function Lines({ first, second, title }: { first: ReactNode; second?: ReactNode; title?: string }): ReactNode {
  return (
    <div title={title} className={clsx(title && 'relative z-[1]')}>
      <div className="truncate">{first}</div>
      <div className="truncate text-xs text-muted">{second}</div>
    </div>
  )
}

function Name({ app }: { app: AppRow }): ReactNode {
  const { name, namespace, kind, health, note, autoscaled } = app
  return (
    <>
      <div className="flex items-center gap-1.5">
        {/* The link's ::after makes the whole row a target. */}
        <Link
          href={useHref()(appPath(app))}
          prefetch={false}
          title={note}
          className="truncate font-medium -outline-offset-2 after:absolute after:inset-y-0 after:right-0 after:left-10"
        >
          {name}
        </Link>
        {app.public && <Globe role="img" aria-label="Public" className="size-3.5 shrink-0 text-accent @5xl:hidden" />}
        {autoscaled && (
          <Activity role="img" aria-label="Autoscaled" className="size-3.5 shrink-0 text-muted @5xl:hidden" />
        )}
      </div>
      <div className={clsx('truncate text-xs', health === 'failing' ? 'text-bad' : 'text-muted')}>
        <span className="@2xl:hidden">{namespace} · </span>
        {health === 'failing' ? note : [kind, note].filter(Boolean).join(' · ')}
      </div>
    </>
  )
}

/** Said once for each group, and to a screen reader on every row. */
function Namespace({ name }: { name: string }): ReactNode {
  return (
    <Link
      href={useHref()(`/namespaces/${name}`, { namespace: name })}
      prefetch={false}
      tabIndex={-1}
      title={name}
      className="relative z-[1] inline-block max-w-full truncate align-middle leading-6 font-medium text-muted opacity-0 group-hover:opacity-100 group-data-leads:opacity-100 hover:underline"
    >
      {name}
    </Link>
  )
}

function Counts({ app: { name: appName, components } }: { app: AppRow }): ReactNode {
  return (
    <div className="line-clamp-2 leading-4 whitespace-normal">
      {components.map(({ name, ready, desired }) => (
        <span
          key={name}
          className={clsx('mr-1.5 inline-block', name !== appName && 'text-xs', ready < desired && 'text-warn')}
        >
          {name !== appName && <span className="text-muted">{name} </span>}
          {`${ready}/${desired} `}
        </span>
      ))}
    </div>
  )
}

function Favourite({ app }: { app: AppRow }): ReactNode {
  const { favourites, toggle } = useFavourites()
  const key = favouriteKey(app)
  const liked = favourites.includes(key)
  return (
    <button
      type="button"
      aria-label={`Favourite ${app.name} in ${app.namespace}`}
      aria-pressed={liked}
      onClick={() => toggle(key)}
      className="relative z-[1] flex size-6 items-center justify-center rounded -outline-offset-2"
    >
      <Star
        aria-hidden
        className={clsx('size-3.5', liked ? 'fill-current text-warn' : 'text-edge group-hover:text-muted')}
      />
    </button>
  )
}

const more = (all: unknown[]): string | undefined => (all.length > 1 ? `and ${all.length - 1} more` : undefined)

function Tag({ app }: { app: AppRow }): ReactNode {
  const image = mainImage(app)
  const tag = image && <span className="font-mono text-xs">{splitImage(image).tag}</span>
  return tag && <Lines first={tag} second={more(app.images)} title={app.images.join('\n')} />
}

export const APP_COLUMNS: Column<AppRow>[] = [
  { title: 'Namespace', className: '@max-2xl:hidden', cell: ({ namespace }) => <Namespace name={namespace} /> },
  { title: 'App', sort: 'name', cell: (app) => <Name app={app} /> },
  { title: 'Health', sort: 'health', cell: ({ health }) => <HealthMark health={health} /> },
  { title: 'Ready', sort: 'pods', className: '@max-2xl:hidden', cell: (app) => <Counts app={app} /> },
  {
    title: 'Autoscaled',
    sort: 'autoscaled',
    className: '@max-5xl:hidden',
    cell: ({ autoscaled }) => autoscaled && `${autoscaled.min} to ${autoscaled.max}`,
  },
  {
    title: 'Public',
    sort: 'public',
    className: '@max-5xl:hidden',
    cell: ({ public: ways }) =>
      ways && <Lines first={ways[0]} second={ways.length === 2 ? ways[1] : more(ways)} title={ways.join('\n')} />,
  },
  {
    title: 'Image tag',
    sort: 'image',
    className: '@max-2xl:hidden',
    cell: (app) => <Tag app={app} />,
  },
  {
    title: 'Owner',
    sort: 'owner',
    className: '@max-5xl:hidden',
    cell: ({ owner, source }) =>
      (owner ?? source) && (
        <Lines first={source ?? owner} second={source && owner} title={[source, owner].join('\n').trim()} />
      ),
  },
  {
    title: 'CPU',
    sort: 'cpu',
    className: 'text-muted @max-4xl:hidden',
    cell: ({ usage }) => usage && formatUse(usage.cpu, 'cpu'),
  },
  {
    title: 'Memory',
    sort: 'memory',
    className: 'text-muted @max-4xl:hidden',
    cell: ({ usage }) => usage && formatUse(usage.memory, 'memory'),
  },
  {
    title: 'Age',
    sort: 'age',
    className: 'text-muted @max-6xl:hidden',
    cell: ({ createdAt }) => <Age at={createdAt} />,
  },
  { title: 'Favourite', header: null, cell: (app) => <Favourite app={app} /> },
]

/** The first track is that of the tick boxes. */
export const APP_GRID = clsx(
  'grid-cols-[1rem_minmax(0,1fr)_6rem_1.5rem]',
  '@2xl:grid-cols-[1rem_minmax(0,2.4fr)_minmax(0,5fr)_6rem_minmax(0,2.5fr)_5.5rem_1.5rem]',
  '@4xl:grid-cols-[1rem_minmax(0,2.4fr)_minmax(0,5fr)_6rem_minmax(0,2.5fr)_5.5rem_3rem_4rem_1.5rem]',
  '@5xl:grid-cols-[1rem_minmax(0,2.4fr)_minmax(0,5fr)_6rem_minmax(0,2.5fr)_5.25rem_minmax(0,3fr)_5rem_minmax(0,2.5fr)_3rem_4rem_1.5rem]',
  '@6xl:grid-cols-[1rem_minmax(0,2.4fr)_minmax(0,5fr)_6rem_minmax(0,2.5fr)_5.25rem_minmax(0,3fr)_5rem_minmax(0,2.5fr)_3rem_4rem_2.75rem_1.5rem]',
)
