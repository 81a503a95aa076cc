'use client'

import { useSearchParams } from 'next/navigation'
import { createContext, type ReactNode, use, useLayoutEffect, useMemo } from 'react'
import type { ChangeRequest } from '@/lib/core/features/requests/request'
import type { DialTurn } from '@/lib/core/features/sandbox/dial-turn'
import type { Proposal } from '@/lib/core/live/proposal'
import type { Change } from '@/lib/core/model/change'
import type { Kind } from '@/lib/core/model/kinds'
import type { Result } from '@/lib/core/model/problem'
import type { Consent } from '@/lib/core/model/review'
import type { Target } from '@/lib/core/model/target'
import type { IntentInput } from '@/lib/core/registry'
import { claimTab } from './tab-user'

/** The server actions. They live in app/, which hands them down, because imports point the other way. */
export interface Actions {
  apply(cluster: string, proposal: Proposal, consent: Consent): Promise<Result<Change>>
  request(cluster: string, intent: IntentInput, reason: string): Promise<Result<ChangeRequest>>
  closeRequest(
    cluster: string,
    id: string,
    state: 'rejected' | 'withdrawn',
    note?: string,
  ): Promise<Result<ChangeRequest>>
  saveOwner(cluster: string, target: Target, field: string): Promise<Result<null>>
  forgetOwner(cluster: string, kind: Kind): Promise<Result<null>>
  turnDial(cluster: string, turn: DialTurn): Promise<Result<null>>
}

export interface PortalFacts {
  user: string
  /** The default comes first. */
  clusters: string[]
  production: string[]
  team: boolean
  sandbox: boolean
  readOnly: boolean
  /** As the cookies had them when the page was rendered. */
  preferences: Record<string, string | undefined>
  /** The server's time when it rendered the page. */
  renderedAt: number
  actions: Actions
}

export interface Portal extends PortalFacts {
  /** The page's, which may be `*`, unless `InCluster` names another. */
  cluster: string
  pageCluster: string
  namespace?: string
}

const PortalContext = createContext<Portal | undefined>(undefined)

export function PortalProvider({ facts, children }: { facts: PortalFacts; children: ReactNode }): ReactNode {
  const query = useSearchParams()
  const cluster = query.get('cluster') || facts.clusters[0]!
  const namespace = query.get('namespace') || undefined
  const portal = useMemo(() => ({ ...facts, cluster, pageCluster: cluster, namespace }), [facts, cluster, namespace])
  const { team, user } = facts
  // Before any stream opens.
  useLayoutEffect(() => (team ? claimTab(user) : undefined), [team, user])
  return <PortalContext value={portal}>{children}</PortalContext>
}

/** All beneath it reads from and writes to that cluster. */
export function InCluster({ name, children }: { name: string | undefined; children: ReactNode }): ReactNode {
  const outer = usePortal()
  const portal = useMemo(() => (name && name !== outer.cluster ? { ...outer, cluster: name } : outer), [name, outer])
  return <PortalContext value={portal}>{children}</PortalContext>
}

export function usePortal(): Portal {
  return use(PortalContext)!
}

/** An action rejects only when its request did not get through. */
export function delivered<T>(call: Promise<Result<T>>): Promise<Result<T>> {
  const message = 'Trimtab’s server did not answer. Look at the history before you try again.'
  return call.catch(() => ({ error: { status: 503, code: 'no-answer', message } }))
}
