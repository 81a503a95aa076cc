import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { expect, test } from 'vitest'
import { parseSettings } from './settings'

test.each([
  [{}, { port: 3000, host: '127.0.0.1', team: false, readOnly: false, namespaces: [], oidcPrefix: 'oidc:' }],
  [{ TRIMTAB_PORT: 'tcp://10.96.0.12:80' }, { port: 3000 }],
  [
    { TRIMTAB_PORT: ' 8080\r', TRIMTAB_HOST: '' },
    { port: 8080, host: '127.0.0.1' },
  ],
  [
    { TRIMTAB_READ_ONLY: 'Yes', TRIMTAB_TEAM: '0' },
    { readOnly: true, team: false },
  ],
  [{ TRIMTAB_NAMESPACE: 'Team-A, shop,' }, { namespaces: ['team-a', 'shop'] }],
  [
    { TRIMTAB_STATE_DIR: '~/state', TRIMTAB_TEMPLATES: 'mine' },
    { stateDir: join(homedir(), 'state'), templates: resolve('mine') },
  ],
  [{ TRIMTAB_PUBLIC_URL: 'https://Trimtab.Example.com:443/' }, { publicUrl: 'https://trimtab.example.com' }],
  [{ TRIMTAB_OIDC_PREFIX: '-' }, { oidcPrefix: '' }],
])('reads %j', (env, expected) => expect(parseSettings(env)).toMatchObject(expected))

test.each([
  [{ TRIMTAB_PORT: '70000' }, '--port (TRIMTAB_PORT): "70000" will not do. A port is'],
  [{ TRIMTAB_PORT: '3e3' }, '--port (TRIMTAB_PORT)'],
  [{ TRIMTAB_READ_ONLY: 'ture' }, '--read-only (TRIMTAB_READ_ONLY): "ture" will not do. Use true or false.'],
  [{ TRIMTAB_NAMESPACE: 'team_a' }, '--namespace (TRIMTAB_NAMESPACE)'],
  [{ TRIMTAB_PUBLIC_URL: 'trimtab.example.com' }, 'Give a whole URL'],
  [{ TRIMTAB_PUBLIC_URL: 'https://example.com/trimtab' }, 'leave out the path'],
  [{ TRIMTAB_OIDC_PREFIX: 'system:' }, 'belong to Kubernetes'],
  [{ TRIMTAB_COOKIE_KEY: 'short' }, /^TRIMTAB_COOKIE_KEY: It needs 32 characters/],
])('refuses %j', (env, message) => expect(() => parseSettings(env)).toThrow(message))
