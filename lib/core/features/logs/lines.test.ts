import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { parseSpans, plainText, searchPattern } from './ansi'
import { LineQueue } from './lines'
import { LineSplitter } from './lines'
import { LogBuffer, logText } from './log-buffer'
import { LOG_LIMITS } from './log-wire'

const SEED = { seed: 6 }
const STAMP = '2026-01-01T10:00:00.250000000Z '
const AT = Date.parse('2026-01-01T10:00:00.250Z')
const numbered = (count, from = 0) =>
  Array.from({ length: count }, (_, n) => ({ at: from + n, text: `line ${from + n}` }))

function split(...chunks) {
  const splitter = new LineSplitter(7)
  return [...chunks.flatMap((chunk) => splitter.push(chunk)), ...splitter.end()]
}

describe('splitting', () => {
  test('gives the same lines wherever the chunks break, with LF or CRLF', () => {
    const texts = fc.array(fc.string({ unit: 'grapheme-ascii' }).filter((text) => !/[\r\n]/.test(text)))
    const property = fc.property(texts, fc.nat(), fc.constantFrom('\n', '\r\n'), (lines, place, ending) => {
      const whole = lines.map((line) => STAMP + line + ending).join('')
      const cut = place % (whole.length + 1)
      expect(split(whole.slice(0, cut), whole.slice(cut))).toEqual(lines.map((text) => ({ at: AT, text })))
    })
    fc.assert(property, SEED)
  })

  test('reads a node’s time zone, and dates an unstamped line like the one before', () => {
    expect(split('no log yet\n2026-01-01T12:00:00.25+02:00 a\nb')).toEqual([
      { at: 7, text: 'no log yet' },
      { at: AT, text: 'a' },
      { at: AT, text: 'b' },
    ])
  })

  test('cuts a huge line, says by how much, and keeps the next', () => {
    const [huge, next] = split(STAMP, 'x'.repeat(600_000), `${'x'.repeat(400_000)}\n${STAMP}next\n`)
    expect(huge).toEqual({ at: AT, text: 'x'.repeat(LOG_LIMITS.lineLength), cut: 1_000_000 - LOG_LIMITS.lineLength })
    expect(next.text).toBe('next')
  })
})

describe('the rate limit', () => {
  test('lets a burst through whole, then the newest lines at the rate', () => {
    const queue = new LineQueue()
    queue.add(numbered(1000))
    expect(queue.take(1000)).toEqual(numbered(1000))
    queue.add(numbered(5000, 1000))
    expect(queue.take(2000)).toEqual([{ at: 5799, text: '', dropped: 4800 }, ...numbered(200, 5800)])
  })

  test('every line is either sent or counted', () => {
    const property = fc.property(fc.array(fc.tuple(fc.nat(4000), fc.nat(3000)), { maxLength: 6 }), (steps) => {
      const queue = new LineQueue()
      let now = 0
      for (const [count, pause] of steps) {
        queue.add(numbered(count))
        expect(queue.take((now += pause)).reduce((sum, { dropped }) => sum + (dropped ?? 1), 0)).toBe(count)
      }
    })
    fc.assert(property, { ...SEED, numRuns: 30 })
  })
})

describe('colours', () => {
  test.for([
    ['31', 'red'],
    ['92', 'green'],
    ['33', 'yellow'],
    ['34', 'blue'],
    ['35', 'magenta'],
    ['36', 'cyan'],
    ['90', 'grey'],
    ['38;5;196', 'red'],
    ['38;2;20;200;30', 'green'],
    ['97;41', 'red'],
    // Black and white would each vanish in one theme.
    ['30', undefined],
    ['37', undefined],
  ])('code %s is %s', ([code, ink]) => {
    expect(parseSpans(`\x1b[${code}ma\x1b[0mb`)).toMatchObject([
      { text: 'a', ink },
      { text: 'b', ink: undefined },
    ])
  })

  test('markup stays, and other terminal codes go', () => {
    expect(plainText('\x1b[2K\x1b]8;;https://example.com\x07<b>a</b>\x1b]8;;\x07\u202e\x00')).toBe('<b>a</b>')
  })

  test('a search is literal, in any case, and runs across colours', () => {
    const spans = parseSpans('GET (a) \x1b[32m200\x1b[0m ok', searchPattern(' (A) 20 '))
    expect(spans.filter(({ found }) => found).map(({ text }) => text)).toEqual(['(a) ', '20'])
    expect(spans.map(({ text }) => text).join('')).toBe('GET (a) 200 ok')
  })
})

describe('the tab’s buffer', () => {
  const batch = (pod, lines) => ({ pod, container: 'app', lines })

  test('merges by time, with a colour for each pod', () => {
    const buffer = new LogBuffer()
    buffer.add([batch('a', [...numbered(1, 1), ...numbered(1, 3)])])
    const { lines } = buffer.add([batch('b', numbered(1, 2))])
    expect(lines.map(({ pod, hue }) => pod + hue)).toEqual(['a0', 'b1', 'a0'])
  })

  test('a new stream repeats nothing, and a gap is marked', () => {
    const buffer = new LogBuffer()
    buffer.add([batch('a', numbered(3)), batch('b', numbered(3))])
    buffer.reconnect()
    const { lines } = buffer.add([batch('a', numbered(3, 1)), batch('b', numbered(1, 9))])
    const of = (name) => lines.filter(({ pod }) => pod === name).map(({ notice, at }) => (notice ? 'gap' : at))
    expect([of('a'), of('b')]).toEqual([
      [0, 1, 2, 3],
      [0, 1, 2, 'gap', 9],
    ])
  })

  test('a pod that went while no stream was open is marked, and one that goes in plain view is not', () => {
    const buffer = new LogBuffer()
    const following = (...pods) => pods.map((pod) => ({ pod, container: 'app' }))
    buffer.add([batch('a', numbered(1)), batch('b', numbered(1))], following('a', 'b'))
    buffer.add([], following('b'))
    buffer.reconnect()
    expect(buffer.add([], following('c')).lines.filter(({ notice }) => notice)).toMatchObject([{ pod: 'b' }])
  })

  test('a previous run takes the place of the one before it', () => {
    const buffer = new LogBuffer()
    buffer.add([{ ...batch('a', numbered(3)), previousRun: 'first' }])
    buffer.reconnect()
    const { lines } = buffer.add([{ ...batch('a', numbered(2, 7)), previousRun: 'second' }])
    expect(lines.map(({ at }) => at)).toEqual([7, 8])
  })

  test('keeps the newest lines, and counts all that it lost', () => {
    const lossy = [
      { at: 20_000, text: '', dropped: 40 },
      { at: 20_001, text: '\x1b[31mlong', cut: 9 },
    ]
    const { lines, lost } = new LogBuffer().add([batch('a', [...numbered(LOG_LIMITS.kept), ...lossy])])
    expect(lost).toEqual({ dropped: 40, cut: 1, scrolledOff: 2 })
    expect(logText(lines.slice(-2))).toBe(
      '1970-01-01T00:00:20.000Z a/app [40 lines dropped: too many at once.]\n' +
        '1970-01-01T00:00:20.001Z a/app long [9 more characters cut]\n',
    )
  })
})
