import { expect, test } from 'vitest'
import { nextRuns } from './next-runs'

const BERLIN = 'Europe/Berlin'

test.for([
  ['UTC where no zone is named', '30 2 * * *', undefined, '2027-01-01T03:00', ['01-02T02:30', '01-03T02:30']],
  ['the zone of the spec', '30 2 * * *', BERLIN, '2027-01-01T03:00', ['01-02T01:30', '01-03T01:30']],
  [
    'a zone in the line',
    ' CRON_TZ=Asia/Tokyo 0 9 * * * ',
    undefined,
    '2027-01-01T03:00',
    ['01-02T00:00', '01-03T00:00'],
  ],
  ['no run at a time that spring skips', '30 2 * * *', BERLIN, '2027-03-27T12:00', ['03-29T00:30', '03-30T00:30']],
  ['two at one that autumn repeats', '30 2 * * *', BERLIN, '2027-10-30T12:00', ['10-31T00:30', '10-31T01:30']],
  ['the day of the month or of the week', '0 0 2 * MON', undefined, '2027-01-01T03:00', ['01-02T00:00', '01-04T00:00']],
  ['a step from a start, and ?', '5/20 * ? * *', undefined, '2027-01-01T03:10', ['01-01T03:25', '01-01T03:45']],
  ['a macro', '@midnight', undefined, '2027-01-01T03:00', ['01-02T00:00', '01-03T00:00']],
  ['an interval from its making', '@every 90m', undefined, '2027-01-01T03:10', ['01-01T04:30', '01-01T06:00']],
  ['a day that never comes', '0 0 31 2 *', undefined, '2027-01-01T03:00', []],
  ['an unknown zone', '0 0 * * *', 'Mars/Olympus', '2027-01-01T03:00', undefined],
] as const)('next runs: %s', ([, schedule, timeZone, after, expected]) => {
  const cronJob: any = { metadata: { creationTimestamp: '2027-01-01T00:00:00Z' }, spec: { schedule, timeZone } }
  const runs = nextRuns(cronJob, Date.parse(`${after}Z`), 2)
  expect(runs?.map((time) => new Date(time).toISOString().slice(5, 16))).toEqual(expected)
})
