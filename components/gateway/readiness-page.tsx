'use client'

import { type ReactNode, useState } from 'react'
import { Review } from '@/components/changes/review'
import { Badge } from '@/components/ui/badge'
import { Button } from '@/components/ui/button'
import { Dialog } from '@/components/ui/dialog'
import { Checkbox, Select } from '@/components/ui/fields'
import { Notice } from '@/components/ui/notice'
import { Card, PageTitle } from '@/components/ui/section'
import { EmptyState, ProblemState, Skeleton } from '@/components/ui/states'
import { usePortal } from '@/lib/client/portal'
import { useReply } from '@/lib/client/use-api'
import { setQuery, useQuery } from '@/lib/client/use-query'
import { MOST_TOGETHER } from '@/lib/core/features/gateway/kinds'
import type { Readiness } from '@/lib/core/features/gateway/readiness'
import { capitalised, listed } from '@/lib/core/model/words'
import type { IntentInput } from '@/lib/core/registry'
import { SampleTable } from './sample-table'

type Row = Readiness['ingresses'][number]
interface Move {
  rows: Row[]
  keep: boolean
}

const TONES = { exact: 'ok', lossy: 'warn', blocked: 'bad' } as const
const idOf = ({ namespace, name }: Row): string => `${namespace}/${name}`

function toIntent({ rows, keep }: Move, samples: string[]): IntentInput {
  const intents = rows.map(({ namespace, name, gateway, operated }) => {
    const together = rows.filter((one) => one.gateway === gateway && !one.operated).map(idOf)
    const target = { kind: 'Ingress', namespace, name }
    return {
      type: 'entry-point',
      target,
      to: 'HTTPRoute',
      gateway,
      keep: (keep && !operated) || undefined,
      ...(rows.length > 1 ? { together } : { samples }),
    } as const
  })
  return rows.length > 1
    ? { type: 'set', name: keep ? 'Put routes beside Ingresses' : 'Remove moved Ingresses', intents }
    : intents[0]!
}

function MoveDialog({ move, onClose }: { move: Move; onClose(): void }): ReactNode {
  const [applied, setApplied] = useState(false)
  const [samples, setSamples] = useState<string[]>([])
  return (
    <Dialog title={move.keep ? 'Move to the Gateway' : 'DNS has moved'} shape="panel" onClose={onClose}>
      <Review
        bare
        intent={applied ? undefined : toIntent(move, samples)}
        onClose={(change) => (change ? setApplied(true) : onClose())}
      >
        {(review) => <SampleTable review={review} own={samples} onChange={setSamples} />}
      </Review>
    </Dialog>
  )
}

function Details({ row: { losses, beside, addresses, movesWith } }: { row: Row }): ReactNode {
  if (movesWith) return <p>A canary. It moves with {movesWith}.</p>
  return (
    <>
      {beside && (
        <p className="text-ink">
          Side by side with {listed(beside.routes)}. Move DNS from{' '}
          <b className="font-mono font-medium">{listed(addresses) || 'nginx'}</b> to{' '}
          <b className="font-mono font-medium">{listed(beside.addresses) || 'the Gateway'}</b>.
        </p>
      )}
      {losses.map(({ message }, index) => (
        <p key={index}>{message}</p>
      ))}
    </>
  )
}

/** Every Ingress, with what it would lose on a Gateway. */
export function ReadinessPage(): ReactNode {
  const { namespace = '', readOnly } = usePortal()
  const { gateway = '' } = useQuery()
  const [turn, setTurn] = useState(0)
  const [ticked, setTicked] = useState<string[]>([])
  const [move, setMove] = useState<Move>()
  const { value, error, current } = useReply<Readiness>(
    `/gateway-readiness?${new URLSearchParams({ namespace, gateway })}`,
    { turn },
  )
  const rows = value?.ingresses ?? []
  const movable = rows.filter((row) => row.movable && row.gateway && !row.movesWith)
  const chosen = movable.filter((row) => ticked.includes(idOf(row)))
  const exact = movable.filter(({ verdict, beside }) => verdict === 'exact' && !beside).slice(0, MOST_TOGETHER)
  const tally = Object.keys(TONES).map((one) => `${rows.filter(({ verdict }) => verdict === one).length} ${one}`)
  const moving = (some: Row[]): Move => ({ rows: some, keep: !some.every(({ beside }) => beside) })
  const actions = (
    <>
      <Select aria-label="Gateway" value={gateway} onChange={({ target }) => setQuery({ gateway: target.value })}>
        <option value="">Each namespace’s usual Gateway</option>
        {[...new Set([...(value?.gateways ?? []), gateway])].filter(Boolean).map((id) => (
          <option key={id}>{id}</option>
        ))}
      </Select>
      <Button disabled={exact.length === 0} onClick={() => setTicked(exact.map(idOf))}>
        Select the exact ones
      </Button>
      <Button
        variant="primary"
        disabled={readOnly || !current || chosen.length === 0}
        onClick={() => setMove(moving(chosen))}
      >
        {chosen.length > 0 && !moving(chosen).keep ? 'DNS has moved for' : 'Move'} {chosen.length}
      </Button>
    </>
  )
  return (
    <div className="flex flex-col gap-3 pb-10">
      <PageTitle actions={actions}>From Ingress to Gateway</PageTitle>
      {error && <ProblemState error={error} />}
      {!value && !error && <Skeleton className="h-64" />}
      {value?.partial && (
        <Notice>
          You may not list Ingresses across the cluster. One in another namespace with the same host could change a
          verdict.
        </Notice>
      )}
      {rows.some((row) => !row.gateway) && (
        <Notice>
          {value!.gateways.length > 0
            ? 'Choose a Gateway to move those that have no single one.'
            : 'You can see no Gateway, so nothing can move yet.'}
        </Notice>
      )}
      {value && rows.length === 0 && <EmptyState title="No Ingress here" />}
      {rows.length > 0 && (
        <>
          <p className="text-muted">
            {tally.join(', ')}. A move puts routes beside the Ingress, which stays until you say that DNS has moved.
          </p>
          <Card>
            <ul aria-label="Ingresses" aria-busy={!current} className="divide-y">
              {rows.map((row) => {
                const [id, isChosen] = [idOf(row), chosen.includes(row)]
                return (
                  <li key={id} className="px-4 py-2">
                    <div className="flex flex-wrap items-center gap-x-3">
                      <Checkbox
                        checked={isChosen}
                        disabled={!movable.includes(row) || (!isChosen && chosen.length >= MOST_TOGETHER)}
                        onChange={() => setTicked(isChosen ? ticked.filter((one) => one !== id) : [...ticked, id])}
                        className="font-medium"
                      >
                        {id}
                      </Checkbox>
                      <Badge tone={TONES[row.verdict]}>{capitalised(row.verdict)}</Badge>
                      <span className="min-w-0 flex-1 truncate text-muted">{row.hosts.join(', ')}</span>
                      {movable.includes(row) && (
                        <Button small onClick={() => setMove(moving([row]))}>
                          {row.beside ? 'DNS has moved' : 'Review'}
                        </Button>
                      )}
                    </div>
                    <div className="pl-6 text-xs leading-5 text-muted wrap-anywhere">
                      <Details row={row} />
                    </div>
                  </li>
                )
              })}
            </ul>
          </Card>
        </>
      )}
      {move && <MoveDialog move={move} onClose={() => (setMove(undefined), setTurn(turn + 1))} />}
    </div>
  )
}
