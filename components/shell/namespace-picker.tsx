'use client'

import dynamic from 'next/dynamic'
import { usePathname, useRouter } from 'next/navigation'
import { type ReactNode, useState } from 'react'
import { EmptyState } from '@/components/ui/states'
import { usePortal } from '@/lib/client/portal'
import { setQuery, useHref } from '@/lib/client/use-query'
import { useTopic, useView } from '@/lib/client/use-topic'
import { namespaceTarget } from '@/lib/core/features/deploy/namespace-target'
import { PickerButton } from './picker-button'

const PickerDialog = dynamic(() => import('./picker-dialog').then((module) => module.PickerDialog))

export function NamespacePicker(): ReactNode {
  const { namespace: inQuery } = usePortal()
  const [open, setOpen] = useState(false)
  const { value } = useTopic(open ? { type: 'namespaces' } : undefined)
  const inPath = /^\/(?:apps|namespaces)\/([^/]+)/.exec(usePathname())?.[1]
  const router = useRouter()
  const href = useHref()
  const current = inPath ?? inQuery

  function pick(namespace: string): void {
    setOpen(false)
    if (inPath) router.push(href('/', { namespace }))
    else setQuery({ namespace }, { push: true })
  }

  return (
    <>
      <PickerButton name="Namespace" value={current ?? 'All namespaces'} onClick={() => setOpen(true)} />
      {open && (
        <PickerDialog
          open
          title="Namespace"
          names={value?.names ?? []}
          none="All namespaces"
          current={current}
          onPick={pick}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  )
}

/** Wraps an empty list: Kubernetes lists nothing, and no error, in a namespace that does not exist. */
export function IfNamespaceExists({ children }: { children: ReactNode }): ReactNode {
  const { namespace } = usePortal()
  const { error } = useView('namespace', namespace ? namespaceTarget(namespace) : undefined)
  if (error?.code !== 'not-found') return children
  return <EmptyState title={`Namespace ${namespace} does not exist`}>Check its spelling, or choose another.</EmptyState>
}
