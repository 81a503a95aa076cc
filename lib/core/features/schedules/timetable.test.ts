import fc from 'fast-check'
import { expect, test } from 'vitest'
import { scheduleInputSchema } from './schedule'
import { DAY, nextTransitions, nightAt, nightsBetween } from './timetable'
import { awakeHours, readWeek, writeWeek } from './week'

const SEEDED = { seed: 15, numRuns: 150 }
const office = { timeZone: 'Europe/Berlin', sleep: '0 20 * * 1-5', wake: '0 7 * * 1-5' }

function after(time, count, fields = {}) {
  return nextTransitions({ ...office, ...fields }, Date.parse(time), count).map(
    ({ at, action }) => `${action} ${new Date(at).toISOString().slice(5, 16)}`,
  )
}

test.for([
  ['a weekend is one night', '2027-01-08T12:00Z', {}, ['sleep 01-08T19:00', 'wake 01-11T06:00', 'sleep 01-11T19:00']],
  [
    'a time that the clocks skip happens at the first moment after it',
    '2027-03-27T12:00Z',
    { sleep: '30 2 * * *', wake: '0 7 * * *' },
    ['sleep 03-28T01:00', 'wake 03-28T05:00', 'sleep 03-29T00:30'],
  ],
  [
    'a time that repeats happens once',
    '2027-10-30T12:00Z',
    { sleep: '15 2 * * *', wake: '45 2 * * *' },
    ['sleep 10-31T00:15', 'wake 10-31T00:45', 'sleep 11-01T01:15'],
  ],
  [
    'a skipped half hour',
    '2027-10-02T00:00Z',
    { timeZone: 'Australia/Lord_Howe', sleep: '15 2 * * *', wake: '0 7 * * *' },
    ['sleep 10-02T15:30', 'wake 10-02T20:00'],
  ],
  [
    'a night that the clocks skip whole does not happen',
    '2027-03-27T12:00Z',
    { sleep: '15 2 * * *', wake: '45 2 * * *' },
    ['sleep 03-29T00:15', 'wake 03-29T00:45'],
  ],
  ['a day off', '2027-01-11T12:00Z', { daysOff: ['2027-01-12'] }, ['sleep 01-11T19:00', 'wake 01-13T06:00']],
  [
    'names and Sunday as 7',
    '2027-01-08T12:00Z',
    { sleep: '0 20 * * fri', wake: '0 7 * * 7' },
    ['sleep 01-08T19:00', 'wake 01-10T06:00'],
  ],
  ['two day fields are alternatives', '2027-01-08T20:00Z', { wake: '0 7 9 * 1' }, ['wake 01-09T06:00']],
] as const)('%s', ([, time, fields, expected]) => {
  expect(after(time, expected.length, fields)).toEqual(expected)
})

test('the state at any moment is the one that the transitions before it led to', () => {
  const line = fc
    .tuple(fc.constantFrom(0, 30), fc.constantFrom(0, 1, 2, 3, '*/6', 20), fc.constantFrom('*', '1-5', '0'))
    .map(([minute, hour, days]) => `${minute} ${hour} * * ${days}`)
  const timeZone = fc.constantFrom('Europe/Berlin', 'America/Santiago', 'Australia/Lord_Howe', 'Asia/Kathmandu')
  const start = fc.constantFrom('2027-03-25', '2027-04-01', '2027-09-02', '2027-09-30', '2027-10-28').map(Date.parse)
  fc.assert(
    fc.property(fc.record({ timeZone, sleep: line, wake: line }), start, (timetable, from) => {
      fc.pre(scheduleInputSchema.safeParse({ ...timetable, namespace: 'a', name: 'a' }).success)
      for (const [began, ended] of nightsBetween(timetable, from, from + 6 * DAY)) {
        expect(ended).toBeGreaterThan(began)
        expect([nightAt(timetable, began), nightAt(timetable, ended - 1)]).not.toContain(undefined)
        if (began > from) expect(nightAt(timetable, began - 1)).toBeUndefined()
        if (ended < from + 6 * DAY) expect(nightAt(timetable, ended)).toBeUndefined()
      }
    }),
    SEEDED,
  )
})

test('the grid reads back the hours that it wrote', () => {
  const time = fc.constantFrom('00:00', '07:00', '07:30', '20:00')
  const days = fc.subarray([0, 1, 2, 3, 4, 5, 6], { minLength: 1 })
  fc.assert(
    fc.property(fc.record({ days, from: time, to: time }), (week) => {
      fc.pre(week.from !== week.to)
      expect(readWeek(writeWeek(week))).toEqual(week)
    }),
    SEEDED,
  )
  expect(readWeek(office)).toEqual({ days: [0, 1, 2, 3, 4], from: '07:00', to: '20:00' })
  expect(awakeHours(office).reduce((a, b) => a + b)).toBe(65)
  expect(readWeek({ ...office, wake: '0 7,13 * * *' })).toBeUndefined()
})

test('stray spaces and letter case change nothing', () => {
  const typed = {
    namespace: 'a',
    name: ' Nights ',
    timeZone: ' europe/berlin',
    sleep: ' 0  20 * * 1-5\r\n',
    wake: office.wake,
  }
  expect(scheduleInputSchema.parse(typed)).toEqual({ ...office, namespace: 'a', name: 'Nights' })
})

test.for([
  [{ sleep: '0 0 20 * * *' }, /five fields/],
  [{ sleep: '0 25 * * *' }, /out of place/],
  [{ sleep: '* * * * *' }, /more than 288 times a day/],
  [{ wake: office.sleep }, /never both/],
  [{ wake: '0 7 31 2 *' }, /never both/],
  [{ timeZone: 'Berlin' }, /not a time zone/],
  [{ targets: [{ kind: 'Deployment', namespace: 'b', name: 'web' }] }, /all in its namespace/],
] as const)('refuses %j', ([fields, why]) => {
  const { error } = scheduleInputSchema.safeParse({ ...office, namespace: 'a', name: 'a', ...fields })
  expect(error?.issues[0]?.message).toMatch(why)
})
