import { writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '@/test/caller'
import { findKubeconfigs, listContextNames, loadKubeconfig, resolveContext } from './kubeconfig'
import { proxyFor } from './proxy-choice'

const CLEAN = `apiVersion: v1
kind: Config
preferences: {}
current-context: lab
clusters:
- name: lab
  cluster:
    server: https://lab.example.com:6443
    insecure-skip-tls-verify: true
users:
- name: lab
  user:
    token: s3cret
contexts:
- name: lab
  context:
    cluster: lab
    user: lab
    namespace: team-a
`

function save(content: string | Buffer) {
  const file = join(scratchFolder(), 'config')
  writeFileSync(file, content)
  return file
}

const read = (content: string | Buffer, context?: string) => resolveContext(loadKubeconfig([save(content)]), context)

test.each<[string, string | Buffer]>([
  ['clean', CLEAN],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['a byte order mark', `\ufeff${CLEAN}`],
  ["PowerShell's UTF-16", Buffer.from(`\ufeff${CLEAN.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['document markers', `---\n# lab\n${CLEAN}---\n`],
  ['a pasted token with its line break', CLEAN.replace('s3cret', '|\n      s3cret')],
  ['nulls', CLEAN.replace('    token:', '    exec: null\n    as-groups:\n    token:')],
  ['no current context', CLEAN.replace('current-context: lab', 'current-context: ""')],
  ['a server without its scheme', CLEAN.replace('https://', '')],
  ['True', CLEAN.replace('true', 'True')],
])('reads a kubeconfig with %s', (_, content) => {
  expect(read(content)).toEqual({
    name: 'lab',
    namespace: 'team-a',
    userName: 'lab',
    cluster: { server: 'https://lab.example.com:6443', 'insecure-skip-tls-verify': true },
    user: { token: 's3cret' },
  })
})

test.each(['1.10', '007', 'no', 'default/api-example-com:6443/kube:admin', 'größe 1', '__proto__'])(
  'keeps the context name %s',
  (name) => expect(read(CLEAN.replace(/: lab$/gm, `: ${name}`), name).name).toBe(name),
)

test.each([
  ['broken YAML', CLEAN.replace('token: s3cret', 'token: "s3cret'), /it is not YAML at line \d+\.$/],
  ['a tab', CLEAN.replace('    token', '\ttoken'), /it is not YAML at line 13\.$/],
  ['plain text', 's3cret', /is not a kubeconfig\. At its top level/],
  [
    'a list for a cluster',
    CLEAN.replace('    server:', '    - server:').replace(/.*insecure.*\n/, ''),
    /At clusters\[0\]\.cluster/,
  ],
  ['nothing', '', /There is no context in/],
  ['an unknown current context', CLEAN.replace('context: lab', 'context: gone'), /no context "gone".* It has: lab\./],
  [
    'an unknown cluster',
    CLEAN.replace('cluster: lab', 'cluster: gone'),
    /names the cluster "gone", which is not defined/,
  ],
  ['an unknown user', CLEAN.replace('user: lab', 'user: gone'), /names the user "gone", which is not defined/],
  ['no server', CLEAN.replace(/.*server.*\n/, ''), /a cluster without a server/],
  ['groups without a user', CLEAN.replace('token: s3cret', 'as-groups: [one]'), /as-groups but without as/],
])('names the cause of %s, and quotes no secret', (_, content, message) => {
  expect(() => read(content)).toThrow(message)
  expect(() => read(content)).not.toThrow(/s3cret/)
})

test('one broken context spoils no other', () => {
  const config = loadKubeconfig([save(`${CLEAN}- name: old\n  context: { cluster: gone }\n`)])
  expect(listContextNames(config)).toEqual(['lab', 'old'])
  expect(resolveContext(config).name).toBe('lab')
})

test('KUBECONFIG may name files that do not exist, but --kubeconfig may not', () => {
  const file = save(CLEAN)
  expect(findKubeconfigs(undefined, ['', `${file}.gone`, file].join(delimiter))).toEqual([file])
  expect(() => loadKubeconfig(findKubeconfigs(`${file}.gone`))).toThrow(/config\.gone: no such file/)
})

test.each([
  ['https://api.example.com', '', true],
  ['https://127.0.0.1:6443', '', false],
  ['https://api.example.com', 'other.com, .Example.com', false],
  ['https://api.example.com', 'example.com', false],
  ['https://api.notexample.com', 'example.com', true],
  ['https://api.example.com:6443', 'api.example.com:443', true],
  ['https://10.1.2.3', 'fd00::/8,10.0.0.0/8', false],
  ['https://11.1.2.3', '10.0.0.0/8', true],
  ['https://11.1.2.3', '*', false],
])('HTTPS_PROXY for %s with NO_PROXY=%s: %s', (server, NO_PROXY, proxied) => {
  const env = { HTTPS_PROXY: 'proxy.example.com:3128', NO_PROXY }
  expect(proxyFor({ server }, env)).toBe(proxied ? 'http://proxy.example.com:3128' : undefined)
  expect(proxyFor({ server, 'proxy-url': 'socks5://own' }, env)).toBe('socks5://own')
})
