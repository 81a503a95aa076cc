import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import granted from '@/chart/operators.json' with { type: 'json' }
import { CATALOGUE } from '@/lib/core/owners/declared/catalogue'
import { OWNERS } from '@/lib/core/registry'
import { fileStore } from '@/lib/engine/store/file-store'
import { scratchFolder } from '@/test/caller'
import { OwnerFiles } from './owner-files'

const WIDGET = readFileSync('test/formats/owner-1.yaml', 'utf8')

function open(files: Record<string, string | Buffer>, store = fileStore(scratchFolder())) {
  const folder = scratchFolder()
  const write = (name: string, text: string | Buffer) => writeFileSync(join(folder, name), text)
  for (const [name, text] of Object.entries(files)) write(name, text)
  const opened = new OwnerFiles(OWNERS, store, folder)
  onTestFinished(() => opened.close())
  const declarations = () => opened.owners().flatMap(({ declaration }) => declaration ?? [])
  return {
    opened,
    write,
    declarations,
    own: () => declarations().flatMap(({ origin, file }) => (origin === 'catalogue' ? [] : file)),
    faults: () => opened.owners().flatMap(({ fault }) => fault ?? []),
  }
}

test.for([
  ['CRLF', WIDGET.replaceAll('\n', '\r\n')],
  ['UTF-16', Buffer.from(`\ufeff${WIDGET}`, 'utf16le')],
  ['other letter case', WIDGET.replace('Deployment', 'deployment').replace('name: api', 'name: API')],
  ['a document marker', `---\n${WIDGET}---\n`],
] as const)('a file with %s reads as the clean one', ([, text]) => {
  expect(open({ 'widget.yaml': text }).own()).toMatchObject(open({ 'widget.yml': WIDGET }).own())
})

test.for([
  ['/spec/api/size', 'spec.api.size', /Line 7: .*JSON Pointer/],
  ['/spec/api/size', '/status/size', /Line 7: .*does not write there/],
  ['replicas:', 'replica:', /Line \d: .*replica/],
  ['${name}-api', '${nam}-api', /Line 6: .*\$\{nam\} is unknown/],
  ['format: 1', 'format: 2', /Line 1: .*upgrade/],
  ['example.com', 'example.com/v1', /Line 2: .*without a version/],
  ['example.com\nkind: Widget', 'awx.ansible.com\nkind: AWX', /Line 3: .*Trimtab itself/],
] as const)('%s as %s is named with its line, and the other file works', ([from, to, message]) => {
  const { own, faults } = open({
    'bad.yaml': WIDGET.replace(from, () => to),
    'good.yaml': WIDGET.replace('Widget', 'Good'),
  })
  expect(faults()).toEqual([expect.stringMatching(new RegExp(`^bad.yaml: ${message.source}`))])
  expect(own()).toMatchObject([{ kind: 'Good' }])
})

test('a new file needs no restart, and takes the place of the catalogue’s entry', () => {
  const { write, declarations } = open({})
  const origins = () => declarations().flatMap(({ file, origin }) => (file.kind === 'Keycloak' ? origin : []))
  expect(origins()).toEqual(['catalogue'])
  write('keycloak.yaml', WIDGET.replace('example.com', 'k8s.keycloak.org').replace('Widget', 'Keycloak'))
  expect(origins()).toEqual(['folder'])
})

test('a saved owner of format 1 opens', async () => {
  const store = fileStore(scratchFolder())
  await store.create('gadget-1', readFileSync('test/formats/saved-owner-1.json', 'utf8'))
  const { opened, own } = open({}, store)
  await opened.loaded
  expect(own()).toMatchObject([{ kind: 'Gadget', components: [{ name: 'worker', replicas: '/spec/size' }] }])
})

test('the chart can grant exactly the kinds of the catalogue', () => {
  expect(granted).toEqual(CATALOGUE.map(({ declaration }) => `${declaration!.file.plural}.${declaration!.file.group}`))
})
