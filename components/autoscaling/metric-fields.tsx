'use client'

import { Plus, X } from 'lucide-react'
import { type ReactNode, useId } from 'react'
import { Button } from '@/components/ui/button'
import { Notice } from '@/components/ui/notice'
import { useView } from '@/lib/client/use-topic'
import { asTargetType, asType, isUnused, withNewMetric } from '@/lib/core/features/autoscaling/draft'
import { isMislabelled, isResource, metricTargetType } from '@/lib/core/features/autoscaling/metrics'
import { type Metric, type MetricType, SOURCES, TARGET_FIELDS } from '@/lib/core/features/autoscaling/spec'
import { Choice, DraftField, useForm } from './draft-fields'

const TYPES: [MetricType, string][] = [
  ['Resource', 'Resource'],
  ['ContainerResource', 'Container resource'],
  ['Pods', 'Pods metric'],
  ['Object', 'Object metric'],
  ['External', 'External metric'],
]
const TARGETS = { Utilization: '% of request', AverageValue: 'Average per pod', Value: 'Total value' }

function Suggestions({ id, names }: { id: string; names: string[] }): ReactNode {
  return (
    <datalist id={id}>
      {names.map((name) => (
        <option key={name} value={name} />
      ))}
    </datalist>
  )
}

function MetricRow({ metric, index, names }: { metric: Metric; index: number; names: string[] }): ReactNode {
  const { view, set } = useForm()
  const id = useId()
  const path = `/metrics/${index}`
  const { key, targets } = SOURCES[metric.type]
  const source = `${path}/${key}`
  const type = metricTargetType(metric)
  const containers = view.context.containers.map(({ name }) => name)
  return (
    <div
      role="group"
      aria-label={`Metric ${index + 1}`}
      className="relative grid grid-cols-2 gap-2 rounded-md border p-3"
    >
      <Choice
        label="Type"
        value={metric.type}
        options={TYPES}
        onChange={(next) => set(path, asType(metric, next, containers[0]))}
      />
      <DraftField
        label="Name"
        path={`${source}${isResource(metric.type) ? '' : '/metric'}/name`}
        list={`${id}-names`}
      />
      {metric.type === 'ContainerResource' && (
        <DraftField label="Container" path={`${source}/container`} list={`${id}-containers`} className="col-span-2" />
      )}
      {metric.type === 'Object' && (
        <div className="col-span-2 grid grid-cols-3 gap-2">
          <DraftField label="Object kind" path={`${source}/describedObject/kind`} />
          <DraftField label="Object name" path={`${source}/describedObject/name`} />
          <DraftField label="API version" path={`${source}/describedObject/apiVersion`} />
        </div>
      )}
      {!isResource(metric.type) && (
        <DraftField
          label="Selector"
          kind="selector"
          path={`${source}/metric/selector`}
          placeholder="Optional: queue=orders, tier in (web,api)"
          className="col-span-2"
        />
      )}
      <Choice
        label="Measured as"
        value={type}
        options={targets.map((target) => [target, TARGETS[target]] as const)}
        onChange={(next) => set(path, asTargetType(metric, next))}
      />
      <DraftField
        label="Target"
        kind={type === 'Utilization' ? 'number' : 'text'}
        path={`${source}/target/${TARGET_FIELDS[type]}`}
        hint={isUnused(metric) ? 'Blank, so not used.' : undefined}
      />
      {isMislabelled(metric) && (
        <Button small className="col-span-2 justify-self-start" onClick={() => set(path, asTargetType(metric, type))}>
          Set the target’s type to {type}
        </Button>
      )}
      <Button
        small
        variant="quiet"
        icon={X}
        aria-label={`Remove metric ${index + 1}`}
        className="absolute top-1.5 right-1.5"
        onClick={() => set(path, undefined)}
      />
      <Suggestions id={`${id}-names`} names={names} />
      <Suggestions id={`${id}-containers`} names={containers} />
    </div>
  )
}

export function MetricFields(): ReactNode {
  const { view, draft, setDraft } = useForm()
  const fixed = view.keeper?.fixed.metrics
  const names = useView('metricNames', fixed ? undefined : view.workload).value
  if (fixed) return <Notice>{fixed}</Notice>
  return (
    <>
      {draft.metrics?.map((metric, index) => (
        <MetricRow key={index} metric={metric} index={index} names={names?.[metric.type] ?? []} />
      ))}
      <div className="flex items-center gap-3 text-xs text-muted">
        <Button small icon={Plus} className="text-ink" onClick={() => setDraft(withNewMetric(draft))}>
          Add metric
        </Button>
        The metric that asks for the most pods wins.
      </div>
    </>
  )
}
