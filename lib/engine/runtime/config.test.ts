import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test, vi } from 'vitest'
import { configJsonSchema, loadConfig, parseConfig, readSecret } from './config'

const dir = mkdtempSync(join(tmpdir(), 'trimtab-config-'))
const file = join(dir, 'config.yaml')
afterAll(() => rmSync(dir, { recursive: true }))

test('the manual’s example loads, also as PowerShell saves it', () => {
  vi.stubEnv('OPS_GIT_TOKEN', 'git-token')
  vi.stubEnv('TEAM_A_HOOK', 'https://hooks.example.com/a')
  const manual = readFileSync('docs/settings.md', 'utf8')
  const example = /```yaml\n(git:[^`]+)/.exec(manual)![1].replace(/\/run\/secrets\/\w+/g, 'secret')
  writeFileSync(join(dir, 'secret'), 'first\r\n')
  writeFileSync(file, `\ufeff${example.replaceAll('\n', '\r\n')}`, 'utf16le')
  const config = loadConfig(file)
  expect(config).toEqual(parseConfig(example, file))
  expect(readSecret(config.git[0], 'token')).toBe('git-token')
  expect(readSecret(config.charts[0], 'password')).toBe('first')
  writeFileSync(join(dir, 'secret'), 'rotated')
  expect(readSecret(config.charts[0], 'password')).toBe('rotated')
})

test('sections may be absent or empty, and the mode follows the forge', () => {
  expect(parseConfig('# nothing\nnotify:\n', file)).toEqual({
    git: [],
    charts: [],
    prometheus: [],
    notify: [],
    clusters: [],
  })
  const { git } = parseConfig('git: [{url: "git@h:a/b.git"}, {url: "https://h/a/", forge: GitHub}]', file)
  expect(git.map(({ mode }) => mode)).toEqual(['push', 'pull-request'])
})

test.each([
  ['git:\n  - url: https://h/a\n    token: hunter2', /line 3: git\[0\].token: A secret is never written here/],
  ['git:\n  - url: https://me:hunter2@h/a', /line 2: .*Leave the credentials out/],
  ['notify:\n  - url: https://h/hunter2', /line 2: .*urlEnv or urlFile/],
  ['git:\n  - url: https://h/a\n    tokenEnv: hunter2', /line 3: .*is not set/],
  ['git:\n  - url: https://h/a\n    tokenFile: gone', /line 3: .*gone does not exist/],
  ['git:\n  - url: https://h/a\n    mode: pull-request', /line 3: .*need a forge/],
  ['clusters: []\ngit:\n  - forge: gitea', /line 3: git\[0\].url: This is missing/],
  ['git:\n  url: https://h/a', /line 1: git: This must be a list/],
  ['git: []\nPrometheus: []', /line 2: Prometheus: This name is unknown/],
  ['git: []\ngit: []', /line 2: Map keys must be unique/],
  ['git:\n\u00a0 - url: x', /line 2: .*no-break space/],
])('%j is refused with its line, and no secret', (text, message) => {
  expect(() => parseConfig(text, file)).toThrow(message)
  expect(() => parseConfig(text, file)).not.toThrow(/hunter2/)
})

test('only the default file may be absent', () => {
  vi.stubEnv('XDG_CONFIG_HOME', dir)
  expect(loadConfig(undefined).git).toEqual([])
  expect(() => loadConfig(join(dir, 'none.yaml'))).toThrow(/--config .*none.yaml does not exist/)
})

test('the published schema is current (npx tsx scripts/config-schema.ts)', () => {
  expect(JSON.parse(readFileSync('docs/config.schema.json', 'utf8'))).toEqual(configJsonSchema())
})
