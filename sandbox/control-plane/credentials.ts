import { generateKeyPairSync, randomBytes } from 'node:crypto'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { generate } from 'selfsigned'
import { stringify } from 'yaml'
import type { Connection } from '@/sandbox/kube/api'

export interface Credentials {
  cert: string
  key: string
  token: string
}

/** A certificate that is its own authority, good for servers and clients. */
export async function selfSigned(host: string): Promise<{ cert: string; key: string }> {
  const pems = await generate([{ name: 'commonName', value: host }], {
    keyType: 'ec',
    algorithm: 'sha256',
    notBeforeDate: new Date(Date.now() - 3_600_000),
    extensions: [
      { name: 'basicConstraints', cA: true },
      { name: 'keyUsage', digitalSignature: true, keyCertSign: true },
      { name: 'extKeyUsage', serverAuth: true, clientAuth: true },
      {
        name: 'subjectAltName',
        altNames: [
          { type: 2, value: host },
          { type: 7, ip: '127.0.0.1' },
        ],
      },
    ],
  })
  return { cert: pems.cert, key: pems.private }
}

/** Makes new credentials, and writes the files that the control plane's flags name. */
export async function writeCredentials(folder: string): Promise<Credentials> {
  const { cert, key } = await selfSigned('localhost')
  const token = randomBytes(24).toString('hex')
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' })
  const files = {
    'tls.crt': cert,
    'tls.key': key,
    'accounts.key': privateKey.export({ type: 'sec1', format: 'pem' }),
    'tokens.csv': `${token},sandbox-admin,sandbox-admin,system:masters\n`,
  }
  for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content, { mode: 0o600 })
  return { cert, key, token }
}

export async function writeKubeconfig(file: string, connection: Connection, namespace?: string): Promise<void> {
  const { server, ca, token } = connection
  const name = 'sandbox'
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    clusters: [{ name, cluster: { server, 'certificate-authority-data': Buffer.from(ca).toString('base64') } }],
    users: [{ name: 'sandbox-admin', user: { token } }],
    contexts: [{ name, context: { cluster: name, user: 'sandbox-admin', namespace } }],
  }
  await writeFile(file, stringify(config, { lineWidth: 0 }), { mode: 0o600 })
}
