import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { parseValues } from '@/lib/core/features/deploy/values'
import { scratchFolder } from '@/test/caller'
import { factsOf } from '@/test/listed-facts'
import { ownTemplates } from './template-folder'

const CACHE = readFileSync('test/formats/template-1.yaml', 'utf8')

function folderOf(files: Record<string, string | Buffer>) {
  const folder = scratchFolder()
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content)
  return folder
}

const templateOf = (content: string | Buffer) => ownTemplates(folderOf({ 'cache.yaml': content })).templates[0]!

function render(values: object = {}, template = templateOf(CACHE)): any[] {
  const order = { namespace: 'team-a', name: 'one', values: parseValues(template.schema, { password: 'p', ...values }) }
  return template.render(order, factsOf([])).objects
}

test('opens a template of format 1, and fills it in', () => {
  const [secret, settings, set, service] = render({ replicas: 2, env: { A: 'b' } })
  expect(secret.stringData).toEqual({ password: 'p' })
  expect(settings).toMatchObject({
    metadata: { name: 'one-settings' },
    data: { greeting: 'Grüß dich', replicas: '2', start: 'echo ${HOME} in team-a' },
  })
  expect(set.spec.replicas).toBe(2)
  expect(set.spec.template.spec.containers[0].env).toEqual([{ name: 'A', value: 'b' }])
  expect(service).not.toHaveProperty('$if')
  expect(render({ shared: false }).map(({ kind }) => kind)).toEqual(['Secret', 'ConfigMap', 'StatefulSet'])
  expect(render()[2].spec.template.spec.containers[0]).not.toHaveProperty('env')
})

test('a value is data, whatever it looks like', () => {
  const template = templateOf(CACHE)
  const piece = fc.constantFrom('\n', '---', 'kind: Role', '"', '${values.password}', '$&', '{', '#', ': ', '*a', '$${')
  const holds = fc.property(fc.array(piece), (pieces) => {
    const greeting = `a${pieces.join('')}z`
    const expected = render({}, template)
    expected[1].data.greeting = greeting
    expect(render({ greeting }, template)).toEqual(expected)
  })
  fc.assert(holds, { seed: 5 })
})

test.each([
  ['CRLF and a byte order mark', `\uFEFF${CACHE.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\uFEFF${CACHE}`, 'utf16le')],
  ['JSON', JSON.stringify(parse(CACHE), null, '\t')],
  ['document markers', `---\n${CACHE}---\n`],
  ['spaces in a placeholder', CACHE.replaceAll('${name}', '${ name }')],
])('reads the same from %s', (_, content) => {
  expect(render({}, templateOf(content))).toEqual(render())
})

test.each([
  ['', /is empty/],
  ['a: [', /Line 1: This is not valid YAML/],
  ['kind: Deployment', /format: 1/],
  [CACHE.replace('format: 1', 'format: 2'), /newer Trimtab/],
  [CACHE.replace('name: cache', 'name: web-app'), /taken by a built-in/],
  [CACHE.replace('title: Cache', 'titel: Cache'), /Line 3: titel: This name is unknown/],
  [CACHE.replace('values.greeting', 'values.greting'), /Line 26: .*no value "greting"/],
  [CACHE.replace('$${HOME}', '${HOME}'), /write \$\$\{HOME\}/],
  [CACHE.replace('values.greeting', 'values.password'), /values.password is secret/],
  [CACHE.replace('${values.password}', 'x${values.env}'), /is a map/],
  [CACHE.replace('default: 1Gi', 'default: 1GB'), /size.default: Give a size/],
  [CACHE.replace('title: Password', 'default: abc'), /has no default/],
  [`${CACHE}---\n${CACHE}`, /holds one template/],
  ['#'.repeat(1024 * 1024 + 1), /limit of 1 MiB/],
])('broken template %# names its file and cause, and hides no other', (content, cause) => {
  const { templates, faults } = ownTemplates(folderOf({ 'bad.YML': content, 'good.yaml': CACHE }))
  expect(templates.map(({ name }) => name)).toEqual(['cache'])
  expect(faults).toEqual([expect.stringMatching(/^bad\.YML: /)])
  expect(faults[0]).toMatch(cause)
})

test('sees an edit without a restart, and passes over other files', () => {
  const folder = folderOf({ 'a.yaml': CACHE, 'README.md': 'Ours.', '._a.yaml': '\0' })
  mkdirSync(join(folder, '..data'))
  expect(ownTemplates(folder)).toMatchObject({ templates: [{ title: 'Cache' }], faults: [] })
  writeFileSync(join(folder, 'a.yaml'), CACHE.replace('title: Cache', 'title: Our cache'))
  expect(ownTemplates(folder).templates[0]!.title).toBe('Our cache')
  expect(ownTemplates(join(folder, 'absent')).faults).toEqual(['The --templates folder: It cannot be read (ENOENT).'])
})

test('objects mean what they mean to kubectl, and the schema keeps its words', () => {
  const template = templateOf(`format: 1
name: modes
schema:
  properties:
    password: { type: string }
    on: { type: string, enum: [yes, no], default: no }
    shard: { type: integer, default: 3 }
objects:
  - apiVersion: v1
    kind: Service
    metadata: { name: a, labels: { live: yes, version: 1.10 } }
    spec: { selector: { shard: '\${values.shard}', year: 2026, on: '\${values.on}' }, publishNotReadyAddresses: yes }
  - { apiVersion: v1, kind: Pod, metadata: { name: a }, spec: { volumes: [{ secret: { defaultMode: 0440 } }] } }
`)
  expect(render({}, template)).toMatchObject([
    {
      metadata: { labels: { live: 'yes', version: '1.10' } },
      spec: { selector: { shard: '3', year: '2026', true: 'no' }, publishNotReadyAddresses: true },
    },
    { spec: { volumes: [{ secret: { defaultMode: 288 } }] } },
  ])
})
