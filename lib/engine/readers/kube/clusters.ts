import { readFileSync, statSync } from 'node:fs'
import { isIPv6 } from 'node:net'
import { log } from '@/lib/engine/runtime/log'
import { settingProblem, settings } from '@/lib/engine/runtime/settings'
import { singleton } from '@/lib/engine/runtime/singleton'
import { connect, type Connection, digest } from './connection'
import { findKubeconfigs, type Kubeconfig, listContextNames, loadKubeconfig, resolveContext } from './kubeconfig'

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount'
const IN_CLUSTER = 'in-cluster'
const RECHECK_MS = 1000

export interface Clusters {
  /** The default comes first. */
  names(): string[]
  connection(name?: string): Connection
}

function podKubeconfig(): Kubeconfig {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = process.env
  if (!host) throw settingProblem('kubeconfig', 'Outside a pod, --team needs this. Or try --sandbox --team.')
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`
  const name = IN_CLUSTER
  const namespace = readFileSync(`${ACCOUNT}/namespace`, 'utf8').trim()
  return {
    files: [ACCOUNT],
    clusters: [{ name, cluster: { server, 'certificate-authority': `${ACCOUNT}/ca.crt` } }],
    users: [{ name, user: { tokenFile: `${ACCOUNT}/token` } }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
  }
}

/** Reads the files again when they change, since `oc login` and its kin write new tokens there. */
function following(files: string[]): () => Kubeconfig {
  const stampOf = (): string => files.map((file) => statSync(file, { throwIfNoEntry: false })?.ctimeMs).join()
  let config = loadKubeconfig(files)
  let stamp = stampOf()
  let checked = Date.now()
  return () => {
    if (Math.abs(Date.now() - checked) < RECHECK_MS) return config
    checked = Date.now()
    try {
      const before = stamp
      stamp = stampOf()
      if (stamp !== before) config = loadKubeconfig(files)
    } catch (error) {
      log.warn({ err: error }, 'Keeping the kubeconfig as it last was')
    }
    return config
  }
}

function withPod(read: () => Kubeconfig): () => Kubeconfig {
  const own = podKubeconfig()
  const joined = new WeakMap<Kubeconfig, Kubeconfig>()
  return () => {
    const config = read()
    const { clusters, users, contexts } = config
    if (!joined.has(config))
      joined.set(config, {
        ...config,
        clusters: [...own.clusters, ...clusters],
        users: [...own.users, ...users],
        contexts: [...own.contexts, ...contexts],
      })
    return joined.get(config)!
  }
}

/** With no files, the cluster that this pod runs in. Choosing `in-cluster` adds that to the files' contexts. */
export function openClusters(files: string[], chosen?: string): Clusters {
  const inPod = files.length === 0 ? podKubeconfig() : undefined
  const given = inPod ? (): Kubeconfig => inPod : following(files)
  const read = chosen === IN_CLUSTER && !listContextNames(given()).includes(chosen) ? withPod(given) : given
  // Fixed at the start: `kubectl config use-context` must not turn an open page to another cluster.
  const initial = resolveContext(read(), chosen).name
  const open = new Map<string, { config: Kubeconfig; contents: string; connection: Connection }>()
  return {
    names: () => [...new Set([initial, ...listContextNames(read())])],
    connection(wanted) {
      const name = wanted || initial
      const config = read()
      const known = open.get(name)
      if (known?.config === config) return known.connection
      const context = resolveContext(config, name)
      const contents = digest(context)
      const connection = known?.contents === contents ? known.connection : connect(context)
      open.set(name, { config, contents, connection })
      return connection
    },
  }
}

export function clusters(): Clusters {
  return singleton('clusters', () => {
    const { kubeconfig, context, team } = settings()
    return openClusters(team && !kubeconfig ? [] : findKubeconfigs(kubeconfig), context)
  })
}
