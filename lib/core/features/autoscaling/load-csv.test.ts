import { expect, test } from 'vitest'
import { parseLoad } from './load-csv'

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
  ['0,1', 'at least two different times'],
])('refuses %j', (text, message) => expect(() => parseLoad(text)).toThrow(message))

test('refuses a file over the limit', () => expect(() => parseLoad('0,1\n'.repeat(300_000))).toThrow('1 MiB'))
