'use client'

import { Clock, Network, Server, Shield, ShieldOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { useWhyOff } from '@/components/changes/control-note'
import { Badge } from '@/components/ui/badge'
import { Button } from '@/components/ui/button'
import type { ServiceView } from '@/lib/core/features/exposure/exposure-view'
import { splitList } from '@/lib/core/features/exposure/inputs'
import { Address } from './address'
import type { TypeDraft } from './draft'
import { type Flow, Lane, Stop } from './path-parts'

interface Props {
  service: ServiceView
  draft?: TypeDraft
  onDraft(draft: TypeDraft): void
}

function Addresses({ hosts, ports }: { hosts: string[]; ports: ServiceView['ports'] }): ReactNode {
  return (
    <div>
      {hosts.flatMap((host) =>
        ports.map(({ name = '', port, protocol = 'TCP' }) => {
          const web =
            port === 443 || /https/.test(name) ? 'https://' : port === 80 || /http/.test(name) ? 'http://' : ''
          const text = `${protocol === 'TCP' ? web : ''}${host.includes(':') ? `[${host}]` : host}:${port}`
          return <Address key={text + protocol} text={text} opens note={protocol === 'TCP' ? undefined : protocol} />
        }),
      )}
    </div>
  )
}

function chooseFlow(type: TypeDraft['to'], { service, draft }: Props, settled: Flow): Flow | undefined {
  if (draft?.to === type) return 'coming'
  return service.type === type ? (draft ? 'going' : settled) : undefined
}

function BalancerLane(props: Props): ReactNode {
  const { service, draft, onDraft } = props
  const whyOff = useWhyOff()(service.allowList)
  const pending = service.type === 'LoadBalancer' && service.balancer.length === 0
  const flow = chooseFlow('LoadBalancer', props, pending ? 'waiting' : 'open')
  if (!flow) return null
  const ranges = draft?.ranges === undefined ? service.ranges : splitList(draft.ranges)
  const Icon = ranges.length > 0 ? Shield : ShieldOff
  return (
    <Lane flow={flow}>
      <Stop
        icon={Network}
        kind="Load balancer"
        flow={flow}
        badge={
          pending && (
            <Badge tone="warn" icon={Clock}>
              Pending
            </Badge>
          )
        }
      >
        {pending && (
          <p className="text-xs">
            It has no address yet. If this lasts, the cluster may have nothing that provides load balancers.
          </p>
        )}
        {service.balancer.length > 0 && <Addresses hosts={service.balancer} ports={service.ports} />}
        <div className="flex items-start gap-1.5 text-xs text-muted">
          <Icon aria-hidden className="mt-1.5 size-3 shrink-0" />
          <p className="line-clamp-3 min-w-0 flex-1 pt-1 wrap-anywhere">
            {ranges.length > 0 ? `Only from ${ranges.join(', ')}` : 'Open to any address'}
          </p>
          {!draft && (
            <Button small disabled={Boolean(whyOff)} title={whyOff} onClick={() => onDraft({ to: 'LoadBalancer' })}>
              Edit allow-list
            </Button>
          )}
        </div>
      </Stop>
    </Lane>
  )
}

/** The ways in that the Service's own type opens, past any entry point. */
export function DirectLanes(props: Props): ReactNode {
  const { ports, externalIPs } = props.service
  const nodes = chooseFlow('NodePort', props, 'open')
  const numbers = ports.flatMap(({ nodePort }) => nodePort ?? [])
  return (
    <>
      <BalancerLane {...props} />
      {nodes && (
        <Lane flow={nodes}>
          <Stop icon={Server} kind="Node ports" flow={nodes}>
            <p className="text-xs">
              {numbers.length > 0 ? <span className="font-mono">{numbers.join(', ')}</span> : 'A port'} on every node,
              open to anyone who can reach one
            </p>
          </Stop>
        </Lane>
      )}
      {externalIPs.length > 0 && (
        <Lane flow="open">
          <Stop icon={Server} kind="External IPs">
            <Addresses hosts={externalIPs} ports={ports} />
          </Stop>
        </Lane>
      )}
    </>
  )
}
