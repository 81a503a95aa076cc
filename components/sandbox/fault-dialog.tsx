'use client'

import { type ReactNode, useId, useState } from 'react'
import { Button } from '@/components/ui/button'
import { Dialog } from '@/components/ui/dialog'
import { Notice } from '@/components/ui/notice'
import { Segmented } from '@/components/ui/segmented'
import { Skeleton } from '@/components/ui/states'
import { useDials } from '@/lib/client/use-dials'
import { useView } from '@/lib/client/use-topic'
import type { WorkloadDials } from '@/lib/core/features/sandbox/dials'
import type { ScalingView } from '@/lib/core/features/scaling/scaling-view'
import type { ObjectRef } from '@/lib/core/model/objects'
import { capitalised } from '@/lib/core/model/words'

type Fault = NonNullable<WorkloadDials['fault']>

const WORDS: Record<Fault, [title: string, effect: string]> = {
  'crash-loop': ['Crash loop', 'Each pod exits with code 1.'],
  'out-of-memory': ['Out of memory', 'Each pod is killed for its memory use.'],
  'failing-probe': ['Failing probe', 'Each pod turns unready.'],
  eviction: ['Eviction', 'A node evicts one pod.'],
  'log-flood': ['Log flood', '2,000 lines a second, some of 1 MB.'],
  'image-pull': ['Image pull', 'New pods get a tag that does not exist.'],
  unschedulable: ['Unschedulable', 'New pods ask for a node that is not there.'],
  'missing-secret': ['Missing Secret', 'New pods read a key from one.'],
  'missing-config-map': ['Missing ConfigMap', 'New pods mount one.'],
  'unbound-volume': ['Unbound volume', 'New pods claim an unknown storage class.'],
  quota: ['Quota', 'A quota has no room for new pods.'],
  'pod-security': ['Pod Security', 'New pods ask for the host’s processes.'],
  'stuck-rollout': ['Stuck rollout', 'New pods run, and never become ready.'],
  'operator-failure': ['Operator failure', 'The operator’s runs fail.'],
}

function FaultDial({ target, operated }: { target: ObjectRef; operated: boolean }): ReactNode {
  const group = useId()
  const dial = useDials(target)
  const { value, error } = useView('dials', target)
  if (!dial && !value && !error) return <Skeleton className="h-96" />
  if (!dial) return <Notice>{error?.message ?? `You may not turn the dials in ${target.namespace}.`}</Notice>
  const choices: [Fault | undefined, string, string][] = [
    [undefined, 'No fault', 'Undoes the one that is on.'],
    ...(Object.keys(WORDS) as Fault[])
      .filter((fault) => operated || fault !== 'operator-failure')
      .map((fault): [Fault, string, string] => [fault, ...WORDS[fault]]),
  ]
  return (
    <>
      {dial.error && <Notice tone="bad">{dial.error.message}</Notice>}
      <div role="radiogroup" aria-label="Fault" className="grid gap-1 sm:grid-cols-2">
        {choices.map(([fault, title, effect]) => (
          <label
            key={title}
            className="flex cursor-pointer gap-2.5 rounded-md px-2.5 py-1.5 hover:bg-raised has-checked:bg-accent-soft"
          >
            <input
              type="radio"
              name={group}
              checked={dial.dials.fault === fault}
              onChange={() => dial.turn({ fault })}
              className="mt-0.5 size-4 shrink-0 accent-accent"
            />
            <span>
              <span className="font-medium">{title}</span> <span className="block text-xs text-muted">{effect}</span>
            </span>
          </label>
        ))}
      </div>
    </>
  )
}

export function FaultDialog({
  view: { root, components },
  onClose,
}: {
  view: ScalingView
  onClose(): void
}): ReactNode {
  const [chosen, setChosen] = useState(components[0]?.name)
  const target = components.find(({ name }) => name === chosen)?.workload ?? root
  const options = components.map(({ name }) => ({ value: name, label: capitalised(name) }))
  return (
    <Dialog title={`Cause a fault in ${root.name}`} onClose={onClose}>
      {options.length > 1 && <Segmented label="Component" value={chosen} options={options} onChange={setChosen} />}
      <FaultDial key={target.name} target={target} operated={!root.apiVersion.startsWith('apps/')} />
      <div className="flex items-center gap-3">
        <p className="flex-1 text-xs text-muted">A fault starts at once, and is not recorded in the history.</p>
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  )
}
