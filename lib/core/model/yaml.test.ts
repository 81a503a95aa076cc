import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import fc from 'fast-check'
import { beforeAll, describe, expect, test } from 'vitest'
import { SANDBOX_VERSIONS } from '@/lib/core/features/sandbox/dials'
import { cached } from '@/lib/engine/programs/locate'
import { formatYaml, parseDocuments } from './yaml'

const HEAD = 'apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: a}\n'
const read = (text: string): any => parseDocuments(text)[0].value

const WORDS =
  `0440 0644 0o17 0O17 089 0x1F 0X1f 0b101 -0b11 +12 -012 1_000 1__0 _1 1e3 1E+3 1.e2 .5 .1_0 -.5 1. 1.10 1e999 0x 0 00
  1:30 190:20:30 2026-03-14 2026-03-14T09:00:00Z y Y n yes No ON off oN tRUE True ~ null Null nULL = 500m 1Gi 1.2.3`.split(
    /\s+/,
  )
const piece = fc.constantFrom(...'0178_.e+xob', '-1')
const NUMBERLIKE = fc.sample(fc.string({ unit: piece, minLength: 1, maxLength: 5 }), { seed: 1, numRuns: 1500 })

describe('beside the real kubectl', () => {
  let kubectl: (text: string) => any
  beforeAll(async () => {
    const folder = await cached({ name: 'kubernetes-client', version: SANDBOX_VERSIONS[0] }, ['kubectl'], () => {})
    const flags = 'patch --local --kubeconfig /dev/null --type merge -p {} -o json -f -'.split(' ')
    kubectl = (input) => JSON.parse(execFileSync(join(folder, 'kubectl'), flags, { input, encoding: 'utf8' }))
  }, 300_000)

  test.each([
    ['bare words', [...WORDS, ...NUMBERLIKE].map((word) => `\n  - [${word}, "${word}"]`).join('')],
    ['keys', '{on: a, n: b, 010: c, 1.50: d, "yes": e, 2026-03-14: f}'],
    ['tags', '[!!str 0644, !!int "010", !!float 1, !!bool yes, !!binary aGk=, !own 12]'],
    ['merges', '[&a {p: 1, q: 1}, &b {p: 2, r: 2}, {<<: *a, p: 3}, {p: 3, <<: *a}, {<<: [*a, *b]}, {"<<": 1}]'],
    ['blocks', '\n  a: |\n    0644\n    \u00a0kept\n    ```\n  b: >-\n    yes\n  c: 10\u00a0km\n    more\n'],
    ['CRLF', '\r\n  a: |\r\n    one\r\n    two\r\n  b: 0440\r\n'],
  ])('%s', (_, spec) => {
    const text = `${HEAD}spec: ${spec}\n`
    expect(JSON.stringify(read(text).spec, sorted, 1)).toBe(JSON.stringify(kubectl(text).spec, sorted, 1))
  })

  test('text that is written stays text', () => {
    const spec = Object.fromEntries([...WORDS, ...NUMBERLIKE, '<<', '\u00a0a'].map((word) => [word, word]))
    const text = HEAD + formatYaml({ spec })
    expect([kubectl(text).spec, read(text).spec]).toEqual([spec, spec])
  })
})

function sorted(_, value) {
  return value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value
}

const laughs = [...'bcdefghij'].map((name, at) => `${name}: &${name} [${`*${'abcdefghi'[at]},`.repeat(9)}]`)

test.each([
  ['```yaml\na: 1\n```', 'Line 1: This is a Markdown fence'],
  ['Try this:\n\n```\na: 1\n```', 'Line 3: This is a Markdown fence'],
  ['a:\n\u00a0\u00a0b: 1', 'Line 2: This has a no-break space'],
  ['a: 1\nb:\u00a02\nc: 3', 'Line 2: This has a no-break space'],
  ['a:\n  -\u00a0b', 'Line 2: This has a no-break space'],
  ['a: 3\u00a0', 'Line 1: This has a no-break space'],
  ['{\n\u00a0\u00a0"a": 1\n}', 'Line 2: This has a no-break space'],
  ['{"a":1}\n{"a":2}\n', 'Line 2: A second JSON value'],
  ['yes: 1\non: 2', 'Line 2: "true" is given twice'],
  ['a: .inf', 'cannot be kept as a number'],
  ['a: 9007199254740993', 'cannot be kept as a number'],
  ['a: *b', 'no anchor'],
  [['a: &a some-text', ...laughs].join('\n'), 'over 4 MiB'],
])('refusal %# names its cause', (text, message) => expect(() => read(text)).toThrow(message))
