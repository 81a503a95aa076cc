import { expect, test } from 'vitest'
import { describeLoad, parseLoad } from './load-csv'

const POINTS = [
  { seconds: 0, value: 10 },
  { seconds: 60, value: 1250.5 },
  { seconds: 120, value: 30 },
]

test.each(
  Object.entries({
    plain: '0,10\n60,1250.5\n120,30',
    'a header, CRLF and a byte order mark': '\ufefftime,value\r\n0,10\r\n60,1250.5\r\n120,30\r\n',
    'semicolons and decimal commas': 'sep=;\nZeit;Last\n0;10\n60;1.250,5\n120;30\n;\n',
    'cells pasted from a sheet': '0\t10\n60\t1,250.50\n120\t30\n',
    'a title, blank rows and an empty column': 'Load, March\n,,\n,Time,Value\n,0,10\n\n,60,"1,250.5"\n,120,30\n',
    spaces: ' 0   10\n60  1250.5\n120 30 \n',
    'value first': 'value,seconds\n10,0\n1250.5,60\n30,120',
    'newest first': '120,30\n60,1250.5\n0,10',
    minutes: 'Time (min),rps\n0,10\n1,1250.5\n2,30',
    units: '0s,10%\n1m,1250500m\n2min,30',
    'epoch milliseconds': '1740837900000,10\n1740837960000,1250.5\n1740838020000,30',
    'ISO times in two zones': '2025-03-01T14:05:00Z,10\n2025-03-01T15:06:00+01:00,1250.5\n2025-03-01 14:07,30',
    'one local day': '3/1/2025 11:59 AM,10\n3/1/2025 12:00 PM,1250.5\n3/1/2025 12:01 PM,30',
    'clock times over midnight': '23:59,10\n00:00,1250.5\n0:01:00,30',
    'minutes as m': 'Time (m),Load\n0,10\n1,1250.5\n2,30',
    'minutes and seconds': 'Elapsed (mm:ss),Load\n00:00,10\n01:00,1250.5\n02:00,30',
    'newest first over midnight': '00:01,30\n00:00,1250.5\n23:59,10',
    'a date and a time column': 'Date,Time,Load\n2026-03-14,23:59,10\n2026-03-15,00:00,1250.5\n2026-03-15,00:01,30',
    'named months': '14 Mar 2026 09:00:00,10\n"March 14, 2026 9:01 AM",1250.5\n14-Mar-26 09:02,30',
    'more columns, one of them named value': 'time,pods,value\n0,1,10\n60,2,1250.5\n120,2,30',
  }),
)('reads %s', (_, text) => expect(parseLoad(text)).toEqual(POINTS))

test('a blank value is a failed read', () => {
  const dated = '2025-03-01 09:00:00,\n2025-03-01 09:05:00,3\n2025-03-01 09:10:00,n/a'
  expect(parseLoad(dated).map(({ value }) => value)).toEqual([null, 3, null])
  expect(parseLoad('0,\n15,3\n30,NaN').map(({ value }) => value)).toEqual([null, 3, null])
})

test.each([
  ['', 'There is no load here'],
  ['time,value\n0,1\n\n60,lots', 'Line 4: "lots" is not a load'],
  ['0,lots\n60,1\n90,2', 'Line 1: "lots" is not a load'],
  ['0,1\n60,-2', 'Line 2: "-2" is not a load'],
  ['0,1\nsoon,2', 'Line 2: "soon" is not a time'],
  ['time,value\n#REF!,1\n60,2\n90,3', 'Line 2: "#REF!" is not a time'],
  ['time,value\n45717.5,1\n45717.6,2', "could be a spreadsheet's date"],
  ['0,1\n60', 'Line 2: Give a time and a value'],
  ['0,1\n60,2,5', 'Line 2: Give a time and a value'],
  ['0;1,250\n60;2', 'Line 1: "1,250" could hold a decimal mark or a thousands mark'],
  ['01/02/2024,1\n01/03/2024,2', 'Line 2: "01/03/2024" could be day or month first'],
  ['0,1\n0,2', 'Line 2: This time appears twice'],
  ['t,a,b\n0,1,2\n60,1,2', 'Line 2: There are 2 columns of values'],
  ['0,1\n60,"2', 'Line 2: A quote is never closed'],
  ['Time (1 min steps),Load\n0,1\n60,2', 'Choose what the times are in'],
  ['00:00,1\n00:30,2', 'hours and minutes, or minutes and seconds'],
  ['0,1', 'at least two different times'],
])('refuses %j', (text, message) => expect(() => parseLoad(text)).toThrow(message))

test('refuses a file over the limit', () => expect(() => parseLoad('0,1\n'.repeat(300_000))).toThrow('1 MiB'))

const resource = { name: 'cpu', isPercent: true, request: 0.2 }

test.each([
  ['t,load\n0,420m\n60,1', {}],
  ['t,CPU (cores)\n0,0.42\n60,1', {}],
  ['t,millicores\n0,420\n60,1000', {}],
  ['t,load\n0,210\n60,500', {}],
  ['Time (1 min steps),load\n0,0.42\n60,1', { value: 'cores', time: 's' }],
] as const)('turns %j into percent of the request', (text, answers) => {
  const points = parseLoad(text, { resource, ...answers })
  expect(points.map(({ value }) => value)).toEqual([210, 500])
  expect(describeLoad(points, (value) => `${value}%`)).toBe('2 rows over 2 min, peak 500%')
})

test('asks about what could be cores, and converts nothing without a request', () => {
  expect(() => parseLoad('0,0.4\n60,4.2', { resource })).toThrow('cores or percent')
  expect(() => parseLoad('0,420m\n60,1', { resource: { ...resource, request: undefined } })).toThrow('no cpu request')
})
