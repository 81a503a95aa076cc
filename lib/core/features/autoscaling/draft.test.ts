import fc from 'fast-check'
import { expect, test } from 'vitest'
import { withValues } from '@/lib/core/model/pointer'
import { parseQuantity } from '@/lib/core/model/quantity'
import { formatSelector } from '@/lib/core/model/selector'
import { average, SEEDED, specs, utilization } from '@/test/autoscalers'
import { withDefaults } from './defaults'
import { asTargetType, asType, readDraft, typedValue, withNewMetric } from './draft'
import { metricSource } from './metrics'
import { compact, specSchema } from './spec'
import { editsBetween, isSame } from './spec-edits'

const read = (draft) => readDraft(draft, specSchema)
const type = (draft, path, kind, text) => withValues(draft, { [path]: typedValue(kind, text) })

test('opening and saving changes nothing, and an edit changes only its field', () => {
  fc.assert(
    fc.property(specs, (spec) => {
      expect(read(spec).spec).toEqual(spec)
      const edited = read(type(spec, '/maxReplicas', 'number', ' 99 ')).spec!
      expect(editsBetween(withDefaults(spec), withDefaults(edited), '')).toEqual({ '/maxReplicas': 99 })
    }),
    SEEDED,
  )
})

test('the edits between two specs turn one into the other, with nothing left over', () => {
  fc.assert(
    fc.property(specs, specs, (a, b) => void expect(compact(withValues(a, editsBetween(a, b, '')))).toEqual(b)),
    SEEDED,
  )
})

test('a selector survives being shown and typed again', () => {
  fc.assert(
    fc.property(specs, (spec) => {
      for (const selector of (spec.metrics ?? []).map((metric) => metricSource(metric).metric?.selector)) {
        expect(typedValue('selector', formatSelector(selector))).toEqual(selector)
      }
    }),
    SEEDED,
  )
})

test('a blank target is unused, 0 is an error, and all blank is no metric', () => {
  const memory = utilization('memory', 70)
  const draft = withNewMetric({ maxReplicas: 9, metrics: [memory] })
  const [first, cpu] = [0, 1].map((index) => `/metrics/${index}/resource/target/averageUtilization`)
  expect(read(type(draft, cpu, 'number', '')).spec).toEqual({ maxReplicas: 9, metrics: [memory] })
  const noMemory = type(draft, first, 'number', '')
  expect(read(type(noMemory, cpu, 'number', '0')).errors).toEqual({ [cpu]: 'Give a whole number, 1 or more.' })
  expect(read(type(noMemory, cpu, 'number', '')).spec!.metrics).toEqual([])
})

const TARGET = '/metrics/0/resource/target/averageValue'
const typedTarget = (text) => read(type({ maxReplicas: 6, metrics: [average('memory', '1Gi')] }, TARGET, 'text', text))

test.each([
  ['0.5', 0.5],
  ['1G', 1e9],
  ['1.5Gi', 1_610_612_736],
  ['2k', 2000],
  ['1e3', 1000],
  ['1500m', 1.5],
  ['0.0000005Ti', 549_755.813888],
])('%s stays as typed', (text, value) => {
  expect(typedTarget(text).spec!.metrics).toEqual([average('memory', text)])
  expect(parseQuantity(text)).toBeCloseTo(value)
})

test.each(['1K', '1GB', '5e-7Ti', '0', '-1', '1,5'])('%s is an error on its field', (text) => {
  expect(Object.keys(typedTarget(text).errors)).toEqual([TARGET])
})

test('quantities compare by value', () => {
  expect(isSame(average('memory', '1536Mi'), average('memory', '1.5Gi'))).toBe(true)
  expect(isSame(average('memory', '1Gi'), average('memory', '1G'))).toBe(false)
})

test('a minimum above the maximum, and text for a number, are errors', () => {
  expect(read({ minReplicas: 7, maxReplicas: 6 }).errors).toEqual({
    '/minReplicas': 'The minimum (7) is above the maximum (6).',
  })
  expect(Object.keys(read(type({}, '/maxReplicas', 'number', '1.5')).errors)).toEqual(['/maxReplicas'])
})

test('changing a type leaves nothing of the old one', () => {
  expect(asTargetType(utilization('cpu', 70), 'AverageValue')).toEqual(average('cpu', '500m'))
  expect(asType(utilization('cpu', 70), 'External')).toEqual({
    type: 'External',
    external: { metric: { name: '' }, target: { type: 'AverageValue' } },
  })
})
