'use client'

import { type ReactNode, useState } from 'react'
import { Field, Select, TextArea } from '@/components/ui/fields'
import type { ValueUnit } from '@/lib/core/features/autoscaling/load-csv'
import type { TimeUnit } from '@/lib/core/features/autoscaling/load-times'
import { metricSource } from '@/lib/core/features/autoscaling/metrics'
import { checkFileSize } from '@/lib/core/model/files'
import { errorMessage } from '@/lib/core/model/problem'
import { FileButton } from './file-button'
import type { Choices, ScenarioState } from './use-scenario'

const TIME_UNITS: [TimeUnit, string][] = [
  ['ms', 'Milliseconds'],
  ['s', 'Seconds'],
  ['min', 'Minutes, or mm:ss'],
  ['h', 'Hours, or hh:mm'],
  ['d', 'Days'],
]
const VALUE_UNITS: [ValueUnit, string][] = [
  ['percent', '% of a pod’s request'],
  ['cores', 'Cores'],
  ['millicores', 'Millicores'],
]

function UnitChoice<Unit extends string>({
  label,
  units,
  unit,
  onUnit,
}: {
  label: string
  units: [Unit, string][]
  unit?: Unit
  onUnit(unit?: Unit): void
}): ReactNode {
  return (
    <Field label={label} className="grow basis-36">
      {(wiring) => (
        <Select
          {...wiring}
          value={unit ?? ''}
          onChange={({ target }) => onUnit(units.find(([value]) => value === target.value)?.[0])}
        >
          <option value="">As the file says</option>
          {units.map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </Select>
      )}
    </Field>
  )
}

export function CsvField({ state: { choices, choose, errors, metric, reading } }: { state: ScenarioState }): ReactNode {
  const [refusal, setRefusal] = useState<string>()

  function take(next: string, more?: Partial<Choices>): void {
    setRefusal(undefined)
    choose({ csv: next, ...more })
  }

  function read(file: File): void {
    try {
      checkFileSize(file.size)
      // Unlike file.text(), this honours the byte order mark of a spreadsheet's "Unicode text".
      const reader = new FileReader()
      reader.onload = () => take(String(reader.result), { timeUnit: undefined, valueUnit: undefined })
      reader.onerror = () => setRefusal(`${file.name} cannot be read.`)
      reader.readAsText(file)
    } catch (problem) {
      setRefusal(errorMessage(problem))
    }
  }

  return (
    <>
      <div className="flex items-start gap-2 [&>button]:mt-5">
        <Field
          label="Time and value"
          error={refusal ?? errors.csv}
          hint={reading && `Read as ${reading}.`}
          className="flex-1"
        >
          {(wiring) => (
            <TextArea
              {...wiring}
              rows={3}
              value={choices.csv}
              placeholder={'time,value\n0,120\n60,480'}
              onChange={({ target }) => take(target.value)}
              className="font-mono text-xs"
            />
          )}
        </Field>
        <FileButton label="Upload CSV" onFile={read} />
      </div>
      {choices.csv.trim() && (
        <div className="flex flex-wrap gap-2">
          <UnitChoice
            label="Times are in"
            units={TIME_UNITS}
            unit={choices.timeUnit}
            onUnit={(timeUnit) => choose({ timeUnit })}
          />
          {metricSource(metric).name === 'cpu' && (
            <UnitChoice
              label="Values are in"
              units={VALUE_UNITS}
              unit={choices.valueUnit}
              onUnit={(valueUnit) => choose({ valueUnit })}
            />
          )}
        </div>
      )}
    </>
  )
}
