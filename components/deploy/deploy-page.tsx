'use client'

import { ArrowLeft, Lock } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Button } from '@/components/ui/button'
import { Notice } from '@/components/ui/notice'
import { PageTitle } from '@/components/ui/section'
import { EmptyState, ProblemState, Skeleton } from '@/components/ui/states'
import { usePortal } from '@/lib/client/portal'
import { setQuery, useQuery } from '@/lib/client/use-query'
import { useTopic, useView } from '@/lib/client/use-topic'
import { namespaceTarget, startingNamespace } from '@/lib/core/features/deploy/namespace-target'
import type { CatalogueView } from '@/lib/core/features/deploy/namespace-views'
import { Catalogue } from './catalogue'
import { DeployForm } from './deploy-form'
import { NamespaceField } from './namespace-field'

/** The last value that there was. A form must not lose what was typed when a sign-in expires or a read fails. */
function useLast<Value>(value: Value | undefined): Value | undefined {
  const [last, setLast] = useState(value)
  if (value !== undefined && value !== last) setLast(value)
  return value ?? last
}

export function DeployPage(): ReactNode {
  const { namespace: inQuery, team } = usePortal()
  const asked = useQuery().template
  const names = useLast(useTopic({ type: 'namespaces' }).value)?.names
  const namespace = startingNamespace(inQuery, names ?? [])
  const { value, error } = useView('catalogue', namespaceTarget(namespace))
  const catalogue = useLast<CatalogueView>(value)
  const chosen = catalogue?.templates.find(({ name }) => name === asked)
  const usable = catalogue?.templates.filter(({ may }) => may === 'deploy' || (team && may === 'see')) ?? []
  const place = { namespace, names: names ?? [] }

  if (chosen) {
    const back = (
      <Button icon={ArrowLeft} onClick={() => setQuery({ template: undefined }, { push: true })}>
        All templates
      </Button>
    )
    return (
      <div className="flex flex-col gap-4 pb-10">
        <div className="flex flex-col gap-1">
          <PageTitle actions={back}>{chosen.makesNamespace ? chosen.title : `Deploy: ${chosen.title}`}</PageTitle>
          <p className="text-muted wrap-anywhere">{chosen.description}</p>
        </div>
        <DeployForm
          key={chosen.name}
          template={chosen}
          namespace={namespace}
          namespaceField={<NamespaceField {...place} />}
        />
      </div>
    )
  }
  return (
    <div className="flex flex-col gap-4 pb-10">
      <PageTitle>Deploy</PageTitle>
      <NamespaceField {...place} className="sm:max-w-72" />
      {asked && catalogue && <Notice tone="warn">This cluster has no template “{asked}”. Choose another.</Notice>}
      {error ? (
        <ProblemState error={error} />
      ) : !catalogue ? (
        <Skeleton className="h-32" />
      ) : (
        <>
          {usable.every(({ makesNamespace }) => makesNamespace) && (
            <EmptyState icon={Lock} title={`You may not deploy in ${namespace}`}>
              Choose a namespace of yours, or ask the cluster’s administrator for access.
            </EmptyState>
          )}
          {usable.length > 0 && <Catalogue templates={usable} />}
        </>
      )}
      {catalogue?.faults.map((fault) => (
        <Notice key={fault} tone="warn">
          A template cannot be used. {fault}
        </Notice>
      ))}
    </div>
  )
}
