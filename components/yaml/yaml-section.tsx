'use client'

import clsx from 'clsx'
import type { ReactNode } from 'react'
import { Section } from '@/components/ui/section'
import { ProblemState, Skeleton } from '@/components/ui/states'
import { setQuery, useQuery } from '@/lib/client/use-query'
import { useView } from '@/lib/client/use-topic'
import type { ObjectRef } from '@/lib/core/model/objects'
import { listed } from '@/lib/core/model/words'
import { ObjectEditor } from './object-editor'

function keyOf({ kind, name }: ObjectRef): string {
  return `${kind.toLowerCase()}/${name}`
}

/** Any of an app's objects, chosen by `?object=configmap/NAME`. */
export function YamlSection({ app }: { app: ObjectRef }): ReactNode {
  const { value, error } = useView('objects', app)
  const wanted = useQuery().object?.toLowerCase()
  if (error) return <ProblemState error={error} />
  if (!value) return <Skeleton className="h-96" />
  const chosen = value.objects.find((object) => keyOf(object) === wanted) ?? value.objects[0]!
  return (
    <Section
      id="yaml"
      title="YAML"
      hint={value.unread.length > 0 && `You may not list ${listed(value.unread, 'disjunction')} objects.`}
    >
      <div className="grid items-start gap-4 md:grid-cols-[14rem_minmax(0,1fr)]">
        <ul aria-label="Objects" className="flex min-w-0 gap-0.5 max-md:overflow-x-auto md:flex-col">
          {value.objects.map((object) => (
            <li key={keyOf(object)} className="shrink-0">
              <button
                type="button"
                aria-current={object === chosen}
                onClick={() => setQuery({ object: keyOf(object) }, { push: true })}
                className={clsx(
                  'w-full rounded-md px-2.5 py-1.5 text-left -outline-offset-2 hover:bg-raised',
                  object === chosen && 'bg-raised font-medium',
                )}
              >
                <span className="block text-xs font-normal text-muted">{object.kind}</span>{' '}
                <span className="wrap-anywhere">{object.name}</span>
              </button>
            </li>
          ))}
        </ul>
        <ObjectEditor key={keyOf(chosen)} target={chosen} />
      </div>
    </Section>
  )
}
