import { once } from 'node:events'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { type AddressInfo, connect as connectTcp, createServer as createTcpServer } from 'node:net'
import { delimiter, dirname, join } from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { stringify } from 'yaml'
import type { Caller } from '@/lib/engine/caller'
import { callerFor, scratchFolder } from '@/test/caller'
import { connect, deployment } from '@/test/cluster'
import { certificateFor, type FaultProxy, PROXY_NAME, startProxy } from '@/test/proxy'
import { request, stream } from './request'

const cluster = connect()
const { server, ca, token } = cluster.connection
const direct = { server, 'certificate-authority-data': btoa(ca) }
let namespace: string
let proxy: FaultProxy

beforeAll(async () => {
  namespace = await cluster.namespace()
  proxy = await startProxy(cluster.kubeconfig)
})
afterAll(() => proxy.close())

function configOf(name: string, clusterEntry: object, user: object, userName = name) {
  return {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    clusters: [{ name, cluster: clusterEntry }],
    users: [{ name: userName, user }],
    contexts: [{ name, context: { cluster: name, user: userName, namespace } }],
  }
}

/** Writes the files into a new folder, and returns the path of `config` there. */
function save(config: object, beside: Record<string, string> = {}) {
  const folder = scratchFolder()
  for (const [name, text] of Object.entries({ config: stringify(config), ...beside })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text, { mode: 0o700 })
  }
  return join(folder, 'config')
}

const through = (to: FaultProxy) => ({ server: to.url, 'certificate-authority-data': btoa(to.ca) })
const callerWith = (entry: object, user: object = { token }, beside = {}) =>
  callerFor(save(configOf('lab', entry, user), beside))

async function ownProxy(options: Parameters<typeof startProxy>[1] = {}) {
  const own = await startProxy(cluster.kubeconfig, options)
  onTestFinished(own.close)
  return own
}

async function whoIs(caller: Caller) {
  const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews'
  return (await request<any>(caller, { method: 'POST', path, body: {} })).body.status.userInfo
}

const expectAdmin = async (caller: Caller) => expect((await whoIs(caller)).username).toBe('sandbox-admin')

test('a context named like an ARN keeps its name, and sends its token', async () => {
  const name = 'arn:aws:eks:eu-west-1:111122223333:cluster/demo'
  const caller = await callerFor(save(configOf(name, direct, { token })))
  expect(caller).toMatchObject({ cluster: name, defaultNamespace: namespace, key: expect.stringMatching(/^\w+$/) })
  await expectAdmin(caller)
})

test('files are found beside the kubeconfig, not in the working folder', async () => {
  const files = { 'tls/root.pem': ca, 'tls/token': `${token}\r\n` }
  await expectAdmin(
    await callerWith({ server, 'certificate-authority': 'tls/root.pem' }, { tokenFile: './tls/token' }, files),
  )
})

test('a missing file and a wrong authority are named', async () => {
  await expect(whoIs(await callerWith({ server, 'certificate-authority': 'gone.pem' }))).rejects.toThrow(/gone\.pem/)
  const wrong = await callerWith({ server, 'certificate-authority-data': btoa(proxy.ca) })
  await expect(whoIs(wrong)).rejects.toThrow(/not signed by the kubeconfig's certificate-authority/)
  await expectAdmin(await callerWith({ server, 'insecure-skip-tls-verify': true }))
})

test('merged files each keep their own folder, and the first to use a name wins', async () => {
  const first = save(configOf('lab', { server, 'certificate-authority': 'first.pem' }, { token }), { 'first.pem': ca })
  const other = configOf('other', { server, 'certificate-authority': 'second.pem' }, { token: 'loses' }, 'lab')
  const files = [first, save(other, { 'second.pem': ca })].join(delimiter)
  expect((await callerFor(files)).cluster).toBe('lab')
  await expectAdmin(await callerFor(files))
  await expectAdmin(await callerFor(files, 'other'))
})

test('a client certificate is presented, from data or from files', async () => {
  const { cert, key } = await certificateFor('operator')
  const guarded = through(await ownProxy({ tls: { requestCert: true, rejectUnauthorized: true, ca: cert } }))
  await expect(whoIs(await callerWith(guarded))).rejects.toMatchObject({ code: 'unreachable' })
  await expectAdmin(
    await callerWith(guarded, { token, 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) }),
  )
  const named = { token, 'client-certificate': 'me.crt', 'client-key': 'me.key' }
  await expectAdmin(await callerWith(guarded, named, { 'me.crt': cert, 'me.key': key }))
})

test('tls-server-name is the name that the certificate is checked against', async () => {
  const named = through(await ownProxy({ tls: await certificateFor(PROXY_NAME) }))
  await expect(whoIs(await callerWith(named))).rejects.toThrow(/certificate is for another name/)
  await expectAdmin(await callerWith({ ...named, 'tls-server-name': PROXY_NAME }))
})

test.each(['', '/'])('a server URL may have a path, ending in "%s"', async (end) => {
  const entry = through(await ownProxy({ prefix: '/k8s/clusters/c-1' }))
  await expectAdmin(await callerWith({ ...entry, server: entry.server + end }))
})

test('as, as-groups and as-user-extra arrive each by itself', async () => {
  const user = {
    token,
    as: 'opérateur',
    'as-groups': ['one', 'two, too'],
    'as-user-extra': { 'example.com/why': ['test'] },
  }
  const caller = await callerWith(direct, user)
  expect(caller.user).toBe('opérateur')
  expect(await whoIs(caller)).toEqual({
    username: 'opérateur',
    groups: ['one', 'two, too', 'system:authenticated'],
    extra: { 'example.com/why': ['test'] },
  })
})

test('a token that a new login writes to the file is taken up', async () => {
  const file = save(configOf('lab', direct, { token: 'expired' }))
  const caller = await callerFor(file)
  await expect(whoIs(caller)).rejects.toMatchObject({
    status: 401,
    message: expect.stringMatching(/Log in to it again/),
  })
  writeFileSync(file, stringify(configOf('lab', direct, { token })))
  await expect.poll(() => whoIs(caller)).toMatchObject({ username: 'sandbox-admin' })
})

test('an oidc auth-provider sends its id-token while that lasts', async () => {
  const account = await cluster.user(namespace, [])
  const caller = await callerWith(direct, { 'auth-provider': { name: 'oidc', config: { 'id-token': account.token } } })
  expect((await whoIs(caller)).username).toBe(account.username)
})

test('an id-token that has expired, and cannot be renewed, says how to go on', async () => {
  const issuer = await ownProxy()
  issuer.down()
  const expired = ['{}', '{"exp":1}', ''].map((part) => Buffer.from(part).toString('base64url')).join('.')
  const config = { 'id-token': expired, 'refresh-token': 'r', 'client-id': 'kubectl', 'idp-issuer-url': issuer.url }
  const caller = await callerWith(direct, { 'auth-provider': { name: 'oidc', config } })
  await expect(whoIs(caller)).rejects.toThrow(/Cannot renew the OIDC token of "lab".*Run any kubectl command/)
})

test('a username and password go as basic authentication', async () => {
  const own = await ownProxy()
  await whoIs(await callerWith(through(own), { username: 'ops', password: 'pä:ss' })).catch(() => {})
  expect(own.requests[0].headers.authorization).toBe('Basic b3BzOnDDpDpzcw==')
})

test('list, watch and scale all go through proxy-url', async () => {
  const tunnels: string[] = []
  const tunnel = createServer().on('connect', ({ url }, client) => {
    tunnels.push(url!)
    const upstream = connectTcp(proxy.port, '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'))
    for (const socket of [client, upstream]) socket.on('error', () => {})
    client.pipe(upstream).pipe(client)
  })
  await once(tunnel.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void tunnel.close())
  // Only the tunnel knows where this name leads.
  const entry = { ...through(proxy), server: `https://${PROXY_NAME}:6443` }
  const viaTunnel = { ...entry, 'proxy-url': `http://127.0.0.1:${(tunnel.address() as AddressInfo).port}` }
  const caller = await callerWith(viaTunnel)
  await cluster.create(deployment(namespace, 'shop', { replicas: 0 }))
  const path = `/apis/apps/v1/namespaces/${namespace}/deployments`

  expect((await request<any>(caller, { path })).body.items).toHaveLength(1)
  const watch = await stream(caller, { path, query: { watch: true } })
  expect(String((await once(watch, 'data'))[0])).toContain('"ADDED"')
  await request(caller, { method: 'PATCH', path: `${path}/shop/scale`, body: { spec: { replicas: 1 } } })
  watch.destroy()

  expect((await cluster.request('GET', `${path}/shop`)).spec.replicas).toBe(1)
  expect(new Set(tunnels)).toEqual(new Set([`${PROXY_NAME}:6443`]))
  const misnamed = await callerWith({ ...viaTunnel, server: 'https://other.example.test:6443' })
  await expect(whoIs(misnamed)).rejects.toThrow(/through 127.0.0.1:\d+: its certificate is for another name/)
})

test('a SOCKS proxy-url is given the server’s name to resolve', async () => {
  const names: string[] = []
  const socks = createTcpServer(async (client) => {
    await once(client, 'data')
    client.write(Buffer.of(5, 0))
    const [wanted] = await once(client, 'data')
    names.push(String(wanted.subarray(5, -2)))
    const upstream = connectTcp(proxy.port, '127.0.0.1', () => client.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0)))
    for (const socket of [client, upstream]) socket.on('error', () => {})
    client.pipe(upstream).pipe(client)
  })
  await once(socks.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void socks.close())
  const url = `socks5://127.0.0.1:${(socks.address() as AddressInfo).port}`
  await expectAdmin(await callerWith({ ...through(proxy), server: `https://${PROXY_NAME}:6443`, 'proxy-url': url }))
  expect(new Set(names)).toEqual(new Set([PROXY_NAME]))
})

describe('exec plugins', () => {
  // It prints the status in the file that its argument names, and notes each run.
  const plugin = `#!/bin/sh\ncd "$(dirname "$0")"\necho "$NOTE $KUBERNETES_EXEC_INFO" >> runs\necho "{\\"status\\": $(cat "$1")}"\n`
  const exec = (more = {}) => ({
    exec: {
      apiVersion: 'client.authentication.k8s.io/v1beta1',
      command: './stub-token',
      args: ['status'],
      env: null,
      ...more,
    },
  })
  const saveWith = (status: object, name = 'lab', more = {}) =>
    save(configOf(name, direct, exec(more), 'admin'), { 'stub-token': plugin, status: JSON.stringify(status) })
  const runsOf = (file: string) =>
    readFileSync(join(dirname(file), 'runs'), 'utf8')
      .trim()
      .split('\n')

  test('two files with the same user name each get their own token', async () => {
    for (const name of ['east', 'west']) {
      const account = await cluster.user(namespace, [])
      expect((await whoIs(await callerFor(saveWith({ token: account.token }, name)))).username).toBe(account.username)
    }
  })

  test('one run serves many calls, and is told of its cluster', async () => {
    const file = saveWith({ token }, 'lab', { provideClusterInfo: true, env: [{ name: 'NOTE', value: 'noted' }] })
    const caller = await callerFor(file)
    await Promise.all([1, 2, 3].map(() => expectAdmin(caller)))
    await expectAdmin(caller)
    expect(runsOf(file)).toEqual([expect.stringMatching(/^noted .*"interactive":false.*"server":"https:/)])
  })

  test('it runs again after an expiry', async () => {
    const file = saveWith({ token, expirationTimestamp: '2020-01-01T00:00:00Z' })
    const caller = await callerFor(file)
    await expectAdmin(caller)
    await expectAdmin(caller)
    expect(runsOf(file)).toHaveLength(2)
  })

  test('it runs again after a 401, and the call goes through', async () => {
    const file = saveWith({ token: 'revoked' })
    const caller = await callerFor(file)
    await caller.connection().credentials()
    writeFileSync(join(dirname(file), 'status'), JSON.stringify({ token }))
    await expectAdmin(caller)
    expect(runsOf(file)).toHaveLength(2)
  })

  test.each([
    [{ command: './absent', installHint: 'Get it from your cloud.' }, /is not installed\. Get it from your cloud\./],
    [{ command: 'sh', args: ['-c', 'echo SSO session expired >&2; exit 3'] }, /failed \(3\)\. SSO session expired/],
    [
      { command: 'echo', args: ['a-secret'] },
      /echo of "lab" printed no ExecCredential with a token or a certificate\.$/,
    ],
  ])('a failure names its cause: %j', async (more, message) => {
    await expect(whoIs(await callerWith(direct, exec(more)))).rejects.toThrow(message)
  })

  test('a slow one holds up neither the deadline nor other calls', async () => {
    const slow = await callerWith(direct, exec({ command: 'sleep', args: ['5'] }))
    await expect(request(slow, { path: '/version', timeoutMs: 50 })).rejects.toThrow(/no answer came/)
    await expectAdmin(await callerWith(direct))
  })
})
