import { selfSigned } from '@/sandbox/control-plane/credentials'
import { ignoring, type Manifest } from '@/sandbox/kube/api'
import { GATEWAY, NAMESPACE, QUOTA, SECRET, SERVICE_ACCOUNT } from '@/sandbox/kube/types'
import { GATEWAY_CLASS_NAME } from '@/sandbox/network/router'
import type { World } from '@/sandbox/world'
import { named, webApp, webService } from './example-app'
import { media } from './media'
import { GIT_NAMESPACES, seedGitApps } from './git-apps'
import { operated } from './operated'
import { shop, SHOP_CERTIFICATE, SHOP_HOST } from './shop'

const EMPTY_NAMESPACE = 'team-b'

/** Creates the example apps. Their pods start afterwards. */
export async function seed(world: World, gitFolder: string): Promise<void> {
  const { api, version } = world
  const manifests = [
    ...operated(),
    await certificate(SHOP_CERTIFICATE, SHOP_HOST),
    ...shop(version),
    ...teamA(),
    ...media(version),
    ...(await gateway()),
  ]
  for (const name of new Set([
    ...manifests.map(({ metadata }) => metadata.namespace!),
    EMPTY_NAMESPACE,
    ...GIT_NAMESPACES,
  ])) {
    await api.create({ ...NAMESPACE, metadata: { name } })
    // Pods would be refused until the controller got round to it.
    await api.create({ ...SERVICE_ACCOUNT, metadata: { namespace: name, name: 'default' } }).catch(ignoring(409))
  }
  for (const manifest of manifests) await api.create(manifest)
  // The start does not wait for git, which may have to be downloaded.
  seedGitApps(world, gitFolder).catch(console.error)
}

function teamA(): Manifest[] {
  const app = named('team-a', 'reports')
  const hard = { pods: '5', 'requests.cpu': '1', 'requests.memory': '1Gi', 'services.loadbalancers': '0' }
  const quota = { ...QUOTA, metadata: { namespace: 'team-a', name: 'team-a' }, spec: { hard } }
  return [quota, webApp(app, 2, '1.2.0'), webService(app)]
}

async function gateway(): Promise<Manifest[]> {
  const secret = await certificate({ namespace: 'gateway', name: 'public-tls' }, '*.example.com')
  const allowedRoutes = { namespaces: { from: 'All' } }
  const tls = { mode: 'Terminate', certificateRefs: [{ name: secret.metadata.name }] }
  const listeners = [
    { name: 'http', protocol: 'HTTP', port: 80, allowedRoutes },
    { name: 'https', protocol: 'HTTPS', port: 443, allowedRoutes, tls },
  ]
  const spec = { gatewayClassName: GATEWAY_CLASS_NAME, listeners }
  return [secret, { ...GATEWAY, metadata: { namespace: 'gateway', name: 'public' }, spec }]
}

async function certificate(metadata: Manifest['metadata'], host: string): Promise<Manifest> {
  const { cert, key } = await selfSigned(host)
  return { ...SECRET, metadata, type: 'kubernetes.io/tls', stringData: { 'tls.crt': cert, 'tls.key': key } }
}
