'use client'

import { Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { ControlNote, useWhyOff } from '@/components/changes/control-note'
import { Button } from '@/components/ui/button'
import { Card, Section } from '@/components/ui/section'
import { ProblemState, Skeleton } from '@/components/ui/states'
import { Segmented } from '@/components/ui/segmented'
import { useView } from '@/lib/client/use-topic'
import type { ReleaseView } from '@/lib/core/features/deploy/release-view'
import type { Target } from '@/lib/core/model/target'
import { ContainerForm } from './container-form'
import { ReferenceList } from './reference-list'
import { RemoveDialog } from './remove-dialog'
import { RevisionList } from './revision-list'

function Containers({ view }: { view: ReleaseView }): ReactNode {
  const { root, containers, change } = view
  const [named, setNamed] = useState<string>()
  const disabled = Boolean(useWhyOff()(change))
  const container = containers.find(({ name }) => name === named) ?? containers[0]!
  return (
    <Card className="grid max-lg:divide-y lg:grid-cols-[minmax(0,3fr)_minmax(0,2fr)] lg:divide-x">
      <div className="flex min-w-0 flex-col gap-3 p-4">
        {containers.length > 1 && (
          <Segmented
            label="Container"
            value={container.name}
            options={containers.map(({ name, init }) => ({ value: name, label: init ? `${name} (init)` : name }))}
            onChange={(name) => setNamed(name)}
          />
        )}
        <ContainerForm key={container.name} target={root} container={container} disabled={disabled} />
        <ControlNote control={{ ...change, writesTo: change?.writesTo?.replace(/\.spec\.containers.*/, '') }} />
      </div>
      <RevisionList view={view} disabled={disabled} />
    </Card>
  )
}

/** What an app runs, its earlier revisions, and its removal. */
export function ReleaseSection({ target }: { target: Target }): ReactNode {
  const { value: view, error } = useView('release', target)
  const [removing, setRemoving] = useState(false)
  const whyOff = useWhyOff()
  if (!view) return error ? <ProblemState error={error} /> : <Skeleton className="h-52" />
  const remove = view.remove && !whyOff(view.remove) && (
    <Button variant="danger" icon={Trash2} onClick={() => setRemoving(true)}>
      Remove
    </Button>
  )
  return (
    <Section id="release" title="Release" hint={view.template && `From the ${view.template} template`} actions={remove}>
      {view.containers.length > 0 ? (
        <Containers view={view} />
      ) : (
        <Card className="px-4 py-3 text-muted">The operator sets this app’s images, resources and env.</Card>
      )}
      <ReferenceList view={view} disabled={Boolean(whyOff(view.change))} />
      {view.revisionsUnknown && (
        <p className="text-xs text-muted">Its earlier revisions cannot be read, so none is shown.</p>
      )}
      {removing && <RemoveDialog target={view.root} onClose={() => setRemoving(false)} />}
    </Section>
  )
}
