'use client'

import Link from 'next/link'
import { type ReactNode, useState } from 'react'
import { ReviewDialog } from '@/components/changes/review-dialog'
import { Button } from '@/components/ui/button'
import { Checkbox, Field, Input } from '@/components/ui/fields'
import { Notice } from '@/components/ui/notice'
import { Card, Section } from '@/components/ui/section'
import { ProblemState, Skeleton } from '@/components/ui/states'
import { usePortal } from '@/lib/client/portal'
import { setQuery, useHref, useQuery } from '@/lib/client/use-query'
import { useTopic } from '@/lib/client/use-topic'
import { findSaving, parsePrice, type Saving } from '@/lib/core/features/advice/savings'
import { appPath } from '@/lib/core/features/apps/app-path'
import { formatUse } from '@/lib/core/features/pods/pod-sizes'
import { counted } from '@/lib/core/model/words'
import { isBatch } from '@/lib/core/model/workload-kinds'
import type { IntentInput } from '@/lib/core/registry'
import { describeOutcome } from './advice-section'
import { SourceNote } from './source-note'
import { useAdvice } from './use-advice'

const MOST_APPS = 200
const PRICES = { core: 'Price of a core, a month', gib: 'Price of a GiB, a month' }

function Amounts({ saving }: { saving?: Omit<Saving, 'worth'> }): ReactNode {
  const { cores = 0, memoryBytes = 0, money } = saving ?? {}
  const texts = [formatUse(cores, 'cpu'), formatUse(memoryBytes, 'memory'), money?.toFixed(2)]
  return texts.map((text, index) => (
    <td key={index} className="px-3 py-2 text-right align-top">
      {saving && text}
    </td>
  ))
}

/** A namespace's apps, ranked by what advice would free. */
export function SavingsSection({ namespace }: { namespace: string }): ReactNode {
  const { value: apps, error } = useTopic({ type: 'apps', namespace, count: MOST_APPS })
  const [href, query, { readOnly }] = [useHref(), useQuery(), usePortal()]
  const [left, setLeft] = useState<string[]>([])
  const [intent, setIntent] = useState<IntentInput>()
  const questions = (apps?.rows ?? [])
    .filter((app) => !isBatch(app))
    .flatMap(({ apiVersion, kind, name, components }) =>
      components.map((one) => ({
        target: { apiVersion, kind, namespace, name },
        component: components.length > 1 ? one.name : undefined,
      })),
    )
  const answers = useAdvice(questions)
  const missing = error ?? [...answers.values()].find((answer) => answer.error?.code === 'no-prometheus')?.error
  if (missing)
    return error ? <ProblemState error={error} /> : <Notice>Savings need a Prometheus. {missing.message}</Notice>
  if (!apps) return <Skeleton className="h-64" />

  const [core, gibibyte] = [parsePrice(query.core), parsePrice(query.gib)]
  const prices = core !== undefined && gibibyte !== undefined && core + gibibyte > 0 ? { core, gibibyte } : undefined
  const rows = questions
    .map((question) => {
      const key = JSON.stringify(question)
      const { value: advice, error } = answers.get(key) ?? {}
      return {
        ...question,
        key,
        advice,
        error,
        saving: advice?.intents.length ? findSaving(advice, prices) : undefined,
      }
    })
    .sort((a, b) => Number(!a.saving) - Number(!b.saving) || (b.saving?.worth ?? 0) - (a.saving?.worth ?? 0))
  const chosen = rows.filter(({ key, saving }) => saving && !left.includes(key))
  const total = (name: keyof Saving): number => chosen.reduce((sum, { saving }) => sum + (saving![name] ?? 0), 0)
  const waiting = rows.filter(({ advice, error }) => !advice && !error).length
  const source = rows.find(({ advice }) => advice)?.advice!.source
  const review = (): void =>
    setIntent({
      type: 'set',
      name: `Advice for ${namespace}`,
      intents: chosen.flatMap(({ advice }) => advice!.intents),
    } as IntentInput)

  return (
    <Section
      title="Savings"
      hint={waiting > 0 ? `Replaying ${waiting} more…` : source && <SourceNote source={source} />}
    >
      <div className="flex flex-wrap items-start gap-3">
        {Object.entries(PRICES).map(([key, label]) => (
          <Field
            key={key}
            label={label}
            className="w-40"
            error={parsePrice(query[key]) === undefined ? 'Write it like 23.50.' : undefined}
          >
            {(wiring) => (
              <Input
                {...wiring}
                inputMode="decimal"
                defaultValue={query[key]}
                onChange={({ target }) => setQuery({ [key]: target.value })}
              />
            )}
          </Field>
        ))}
        <Button
          variant="primary"
          className="ml-auto self-end"
          disabled={readOnly || chosen.length === 0}
          onClick={review}
        >
          Review {counted(chosen.length, 'app')}
        </Button>
      </div>
      <Card className="overflow-x-auto">
        <table aria-label="Savings" aria-busy={waiting > 0} className="w-full tabular-nums">
          <thead className="text-xs text-muted">
            <tr>
              {['App', 'CPU freed', 'Memory freed', 'A month'].map((title, index) => (
                <th key={title} className={`px-3 py-2 font-medium ${index ? 'text-right' : 'w-2/3 text-left'}`}>
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ key, target, component, advice, error, saving }) => (
              <tr key={key} className="border-t">
                <td className="px-3 py-1.5">
                  <Checkbox
                    disabled={!saving}
                    checked={Boolean(saving) && !left.includes(key)}
                    onChange={({ target }) =>
                      setLeft(target.checked ? left.filter((one) => one !== key) : [...left, key])
                    }
                  >
                    <Link
                      href={href(appPath(target), { tab: 'usage', component })}
                      className="font-medium hover:underline"
                    >
                      {target.name} {component}
                    </Link>
                  </Checkbox>
                  <p className="pl-6 text-xs text-muted">
                    {advice && saving
                      ? `${describeOutcome(advice.current)} → ${describeOutcome(advice.proposed)}`
                      : (error ?? advice?.warnings[0])?.message}
                  </p>
                </td>
                <Amounts saving={saving} />
              </tr>
            ))}
          </tbody>
          <tfoot className="border-t font-medium">
            <tr>
              <td className="px-3 py-2">Chosen, in all</td>
              <Amounts
                saving={{ cores: total('cores'), memoryBytes: total('memoryBytes'), money: prices && total('money') }}
              />
            </tr>
          </tfoot>
        </table>
      </Card>
      <p className="text-xs text-muted">
        Requests, on average over the last 14 days. A minus means that the app needs more.
        {apps.total > MOST_APPS && ` These are the first ${MOST_APPS} of ${apps.total} apps.`}
      </p>
      {intent && <ReviewDialog title="Apply advice" intent={intent} onClose={() => setIntent(undefined)} />}
    </Section>
  )
}
