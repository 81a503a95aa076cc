import { expect, test } from 'vitest'
import { parse } from 'yaml'
import marked from '@/test/formats/deploy-mark-1.json'
import { webApp } from './container-apps'
import { containerEdits } from './container-edits'
import { readDeployNote } from './deploy-annotation'
import { manifestsText } from './details'
import { parseEnvLines } from './env-lines'
import { parseValues } from './values'

const valuesOf = (values: object) => parseValues(webApp.schema, { image: 'shop:1', ...values })

test('values as people type them give the same as clean ones', () => {
  const typed = {
    image: ' localhost:5000/a/shop:V1 ',
    cpu: 0.5,
    memory: ' 1Gi',
    entryPoint: 'route',
    host: 'Shop.Example.com.',
    port: '',
    env: { PORT: 80 },
  }
  expect(valuesOf(typed)).toMatchObject({
    image: 'localhost:5000/a/shop:V1',
    cpu: '0.5',
    memory: '1Gi',
    entryPoint: 'Route',
    host: 'shop.example.com',
    port: 8080,
    env: { PORT: '80' },
  })
})

test.each([
  ['image', ' ', 'Image is needed'],
  ['image', 'https://example.com/shop', 'without http'],
  ['image', 'shop:1\nprivileged: true', 'lower-case name'],
  ['memory', '512', 'with its unit'],
  ['memory', '512m', 'with its unit'],
  ['memory', '512MB', '512Mi'],
  ['cpu', '0,5', '0.5 or 500m'],
  ['cpu', '-1', '0.5 or 500m'],
  ['port', 70_000, 'up to 65535'],
  ['replicas', 1.5, 'whole number'],
  ['env', { 'TOKEN=abc': '' }, /^(?!.*abc).*variable’s name/],
  ['env', ['A=1'], 'as a map'],
  ['replica', 2, 'unknown'],
])('refuses %s %j at its field', (key, value, words) => {
  expect(() => valuesOf({ [key]: value })).toThrow(words)
  expect(() => valuesOf({ [key]: value })).toThrow(expect.objectContaining({ status: 400, field: `values.${key}` }))
})

test('reads env lines as they are pasted, and refuses what is unclear', () => {
  const text =
    '\uFEFF# db\r\nexport A=1\r\n\r\n B = "two words" # why\r\nURL=postgres://h/db?a=b#c\r\nEMPTY=\r\nJSON={"a":"b"}'
  expect(parseEnvLines(text).env).toEqual({
    A: '1',
    B: 'two words',
    URL: 'postgres://h/db?a=b#c',
    EMPTY: '',
    JSON: '{"a":"b"}',
  })
  expect(parseEnvLines('A=1\nB: 2').fault).toMatch(/^Line 2: Write NAME=value/)
  expect(parseEnvLines('A=1\nA=2').fault).toMatch(/twice/)
  expect(parseEnvLines('A="one\ntwo"').fault).toMatch(/not closed/)
  expect(parseEnvLines('A=1 # why').fault).toMatch(/comment/)
})

test('a download has the typed env as text, and says so where a value is left out', () => {
  const object: any = { kind: 'Pod', env: [{ name: 'A', value: '(hidden)' }] }
  expect(parse(manifestsText([object], { A: 'no' }), { version: '1.1' }).env).toEqual([{ name: 'A', value: 'no' }])
  expect(manifestsText([object])).toMatch(/^# Secret values are left out/)
})

test('a limit follows its request only where they were equal', () => {
  const container = {
    name: 'app',
    resources: { requests: { cpu: '100m', memory: '1Gi' }, limits: { cpu: '1', memory: '1024Mi' } },
  }
  expect(containerEdits(container, { cpu: '0.1', memory: '2Gi' }).edits).toEqual({
    '/resources/requests/memory': '2Gi',
    '/resources/limits/memory': '2Gi',
  })
  expect(containerEdits(container, { cpu: '500m' }).edits).toEqual({ '/resources/requests/cpu': '500m' })
  expect(() => containerEdits(container, { cpu: '2' })).toThrow('above its limit of 1')
})

test('opens a mark of format 1, but not on a renamed copy', () => {
  expect(readDeployNote(marked)).toMatchObject({
    template: 'web-app',
    objects: [{ kind: 'Deployment' }, { kind: 'Service' }],
  })
  expect(readDeployNote({ ...marked, metadata: { ...marked.metadata, name: 'copy' } })).toBeUndefined()
})
