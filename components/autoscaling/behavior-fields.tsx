'use client'

import { Plus, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '@/components/ui/button'
import { Select } from '@/components/ui/fields'
import type { AutoscalingView } from '@/lib/core/features/autoscaling/autoscaling-view'
import { effectiveRules } from '@/lib/core/features/autoscaling/defaults'
import { withPolicies } from '@/lib/core/features/autoscaling/draft'
import type { Direction, RatePolicy } from '@/lib/core/features/autoscaling/spec'
import { describeRules } from '@/lib/core/features/autoscaling/words'
import { Choice, DraftField, DraftInput, useForm } from './draft-fields'

const CHOICES = [
  ['Max', 'Biggest step'],
  ['Min', 'Smallest step'],
  ['Disabled', 'Disabled'],
] as const

function PolicyRow({
  direction,
  index,
  removable,
}: {
  direction: Direction
  index: number
  removable: boolean
}): ReactNode {
  const { draft, setDraft } = useForm()
  const base = withPolicies(draft, direction, (policies) => policies)
  const policy = effectiveRules(base, direction).policies[index]!
  const path = `/behavior/${direction}/policies/${index}`
  const change = (next: RatePolicy[]): void =>
    setDraft(withPolicies(draft, direction, (old) => old.toSpliced(index, 1, ...next)))
  return (
    <div role="group" aria-label={`Policy ${index + 1}`} className="flex items-center gap-1.5 whitespace-nowrap">
      <DraftInput base={base} path={`${path}/value`} kind="number" aria-label="Step" className="w-16" />
      <Select
        aria-label="Unit"
        value={policy.type}
        onChange={({ target }) => change([{ ...policy, type: target.value as RatePolicy['type'] }])}
      >
        <option value="Pods">pods</option>
        <option value="Percent">%</option>
      </Select>
      per{' '}
      <DraftInput
        base={base}
        path={`${path}/periodSeconds`}
        kind="number"
        aria-label="Period in seconds"
        className="w-16"
      />{' '}
      s
      {removable && (
        <Button small variant="quiet" icon={X} aria-label={`Remove policy ${index + 1}`} onClick={() => change([])} />
      )}
    </div>
  )
}

export function BehaviorFields({
  direction,
  tolerance,
}: {
  direction: Direction
  tolerance: AutoscalingView['tolerance']
}): ReactNode {
  const { draft, errors, set, setDraft } = useForm()
  const path = `/behavior/${direction}`
  const title = direction === 'scaleUp' ? 'Scale up' : 'Scale down'
  const rules = effectiveRules(draft, direction)
  const sound = !Object.keys(errors).some((at) => at.startsWith(path))
  const added: RatePolicy = { type: 'Pods', value: 1, periodSeconds: 60 }
  return (
    <div role="group" aria-label={title} className="flex flex-col gap-2 rounded-md border p-3">
      <p>
        <b className="font-medium">{title}.</b>{' '}
        <span className="text-muted">{sound && describeRules(draft, direction)}</span>
      </p>
      <div className="grid grid-cols-2 gap-2">
        <DraftField
          label="Window in seconds"
          kind="number"
          path={`${path}/stabilizationWindowSeconds`}
          placeholder={String(effectiveRules({}, direction).stabilizationWindowSeconds)}
        />
        <Choice
          label="Select policy"
          value={rules.selectPolicy}
          options={CHOICES}
          onChange={(choice) => set(`${path}/selectPolicy`, choice)}
        />
      </div>
      {rules.policies.map((_, index) => (
        <PolicyRow key={index} direction={direction} index={index} removable={rules.policies.length > 1} />
      ))}
      <Button
        small
        icon={Plus}
        className="self-start"
        onClick={() => setDraft(withPolicies(draft, direction, (old) => [...old, added]))}
      >
        Add policy
      </Button>
      {(tolerance !== 'dropped' || rules.tolerance !== undefined) && (
        <DraftField
          label="Tolerance"
          path={`${path}/tolerance`}
          placeholder="0.1"
          hint={`0.05 ignores drift of up to 5%.${tolerance === 'kept' ? '' : ' Needs a feature gate here; the review will tell.'}`}
        />
      )}
    </div>
  )
}
