import { execFileSync } from 'node:child_process'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { commandFor } from '@/lib/core/features/changes/commands'
import { snippetFor } from '@/lib/core/features/changes/snippets'
import { mergePatch } from './fields'
import { holds, notKept } from './kept'
import { redact } from './redact'

const isMap = (value) => typeof value === 'object' && value !== null && !Array.isArray(value)
const object = (spec, apiVersion = 'apps/v1', kind = 'Deployment'): any => ({
  apiVersion,
  kind,
  metadata: { namespace: 'n', name: 'a' },
  spec,
})

function merged(target, patch) {
  if (!isMap(patch)) return patch
  const result = { ...(isMap(target) ? target : {}) }
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key]
    else result[key] = merged(result[key], value)
  }
  return result
}

it('a merge patch turns any object into any other', () => {
  const { map } = fc.letrec((tie) => ({
    map: fc.dictionary(fc.constantFrom('a', 'b', 'c'), tie('value'), { noNullPrototype: true }),
    value: fc.oneof({ maxDepth: 3 }, fc.nat(2), fc.array(fc.nat(2)), tie('map')),
  }))
  fc.assert(
    fc.property(map, map, (before, after) => void expect(merged(before, mergePatch(before, after))).toEqual(after)),
    { seed: 11 },
  )
})

it.for([
  ['a default beside it', { a: 1 }, { a: 1, b: 2 }, 'apps/v1', []],
  ['a normalised quantity', { a: '1.5Gi' }, { a: '1536Mi' }, 'apps/v1', []],
  ['a zero that a built-in kind omits', { a: 0, b: [] }, {}, 'apps/v1', []],
  ['a zero that a CRD pruned', { a: 0 }, {}, 'example.com/v1', [{ path: '/spec/a', dropped: true }]],
  [
    'a field dropped inside a list',
    { a: [{ b: 1 }] },
    { a: [{}] },
    'apps/v1',
    [{ path: '/spec/a/0/b', dropped: true }],
  ],
  [
    'a list that a webhook added to',
    { a: [{ b: 1 }] },
    { a: [{ c: 1 }, { b: 1 }] },
    'apps/v1',
    [{ path: '/spec/a', dropped: false }],
  ],
] as const)('compares a reply with %s', ([, sent, kept, apiVersion, differences]) => {
  expect(notKept([{ path: '/spec', after: sent }], object(kept, apiVersion))).toEqual(differences)
})

it.for([
  [{ a: [{ t: 1, u: 2 }, { t: 3 }] }, { a: [{ t: 3 }] }, true],
  [{ a: [] }, { a: [{}] }, false],
  [{}, { a: { b: null } }, true],
  [{ a: { b: 0 } }, { a: { b: null } }, false],
  [{}, { a: {} }, false],
] as const)('%j holds %j: %s', ([value, wanted, result]) => expect(holds(value, wanted)).toBe(result))

it('hides secret values wherever they stand', () => {
  const secret = 'hunter2'
  const template = { spec: { containers: [{ env: [{ name: 'KEY', value: secret }] }] } }
  const shown = [
    redact('Secret', { data: { a: secret }, stringData: { b: secret } }),
    redact('Route', { spec: { tls: { key: secret } } }),
    redact('Route', secret, '/spec/tls/key'),
    redact('Tower', { spec: { tower_admin_password: secret, tower_secret_key: secret, tower_postgres_pass: secret } }),
    redact('Deployment', { metadata: { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': secret } } }),
    commandFor({ verb: 'create', object: object({ template }) }),
    commandFor({
      verb: 'patch',
      object: object({ template }),
      edits: { '/spec/template/spec/containers/0/image': 'b' },
    }),
    snippetFor(
      { verb: 'patch', object: object({ template }), edits: { '/spec/template/spec/containers/0/image': 'b' } },
      'yaml',
    ),
  ]
  expect(JSON.stringify(shown)).not.toContain(secret)
  expect(redact('ConfigMap', { data: { a: secret } })).toEqual({ data: { a: secret } })
})

it('users’ text stays text in a command and in HCL', () => {
  const text = `it's "$(echo no)" \`x\` \${y}\n`
  const step = { verb: 'patch', object: object({}), edits: { '/spec/note': text } } as const
  const lastArgument = execFileSync('bash', ['-c', `kubectl() { printf %s "\${@: -1}"; }; ${commandFor(step)}`], {
    encoding: 'utf8',
  })
  expect(JSON.parse(lastArgument)).toEqual({ spec: { note: text } })
  expect(snippetFor(step, 'hcl')).toBe('spec {\n  note = "it\'s \\"$(echo no)\\" `x` $${y}\\n"\n}')
})
