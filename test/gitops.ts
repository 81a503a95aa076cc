// An app that the sandbox's Argo CD or Flux deploys from a real repository, and an engine that may change it.
import { execFile } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { stringify } from 'yaml'
import { createEngine } from '@/lib/engine/engine'
import { fileStore } from '@/lib/engine/store/file-store'
import { partsFromSettings } from '@/lib/server/engine'
import { ignoring } from '@/sandbox/kube/api'
import { callerFor, scratchFolder } from './caller'
import { portalFor } from './changes'
import { testClock } from './clock'
import {
  APPLICATION,
  connect,
  DEPLOYMENT,
  deployment,
  eventually,
  GIT_REPOSITORY,
  HELM_RELEASE,
  KUSTOMIZATION,
  NAMESPACE,
  service,
} from './cluster'
import type { startGitea } from './gitea'

const cluster = connect()
const run = promisify(execFile)

export function toYaml(object: any) {
  return stringify(
    { ...object, metadata: { ...object.metadata, namespace: undefined } },
    { aliasDuplicateObjects: false },
  )
}

export const FILES = {
  'base/kustomization.yaml': 'resources:\n  - web.yaml\n  - service.yaml\n',
  'base/web.yaml': toYaml(deployment('', 'web')),
  'base/service.yaml': toYaml(service('', 'web', { spec: { type: 'ClusterIP' } })),
  'prod/kustomization.yaml': 'resources:\n  - ../base\nreplicas:\n  - name: web\n    count: 1 # quiet at night\n',
}

interface Options {
  files?: Record<string, string>
  gitea?: Awaited<ReturnType<typeof startGitea>>
  /** A Kustomization of `prod`, or with `release` a HelmRelease of `chart`. */
  flux?: boolean | 'release'
  /** Merged into the holder's spec, and into an Application's source. */
  spec?: object
  source?: object
}

export async function gitScene({ onTestFinished }, { files = FILES, gitea, flux, spec, source }: Options = {}) {
  const [ns, work, records, clock] = [await cluster.namespace(), scratchFolder(), scratchFolder(), testClock()]
  const git = async (...args: string[]) =>
    (await run('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: work })).stdout
  const bare = join(scratchFolder(), 'apps.git')
  const url = gitea ? `${gitea.entry.url}${ns}.git` : `file://${bare}`
  const remote = gitea?.remote(ns) ?? url
  await git('init', '-qb', 'main')
  if (!gitea) await git('init', '-qb', 'main', '--bare', bare)
  async function commit(changed: Record<string, string>) {
    for (const [path, text] of Object.entries(changed)) {
      mkdirSync(dirname(join(work, path)), { recursive: true })
      writeFileSync(join(work, path), text)
    }
    await git('add', '-A')
    await git('commit', '-qm', randomBytes(4).toString('hex'))
    await git('push', '-q', remote, 'main')
  }
  await commit(files)

  const metadata = { namespace: flux ? 'flux-system' : 'argocd', name: ns }
  await cluster.create({ ...NAMESPACE, metadata: { name: metadata.namespace } }).catch(ignoring(409))
  if (flux) await cluster.create({ ...GIT_REPOSITORY, metadata, spec: { url, ref: { branch: 'main' } } })
  const sourceRef = { kind: 'GitRepository', name: ns }
  const release = {
    chart: { spec: { chart: 'chart', sourceRef, valuesFiles: ['prod/values.yaml'] } },
    targetNamespace: ns,
    ...spec,
  }
  const holder = await cluster.create(
    flux === 'release'
      ? { ...HELM_RELEASE, metadata, spec: release }
      : flux
        ? {
            ...KUSTOMIZATION,
            metadata,
            spec: { sourceRef, path: 'prod', targetNamespace: ns, prune: true },
          }
        : {
            ...APPLICATION,
            metadata,
            spec: {
              source: { repoURL: url, path: 'prod', ...source },
              destination: { name: 'in-cluster', namespace: ns },
              syncPolicy: { automated: { prune: true, selfHeal: true } },
              ...spec,
            },
          },
  )
  onTestFinished(() => cluster.delete(holder))
  /** Waits until the reconciler has applied the last commit that the test made or pulled. */
  async function synced() {
    const head = (await git('rev-parse', 'HEAD')).trim()
    await eventually(async () => {
      const { status } = await cluster.get(holder)
      return (status.lastAppliedRevision ?? status.lastAttemptedConfigDigest ?? status.sync.revision).includes(head)
    })
  }
  await Promise.all([synced(), gitea?.created(ns)])

  const admin = await callerFor(cluster.kubeconfig)
  /** Another start of Trimtab, on the same records. */
  function boot() {
    const engine = createEngine({
      ...partsFromSettings(),
      stores: { changes: fileStore(records), requests: fileStore(scratchFolder()) },
      sources: {
        config: () => ({ git: [gitea?.entry ?? { url, mode: 'push' }], charts: [] }),
        origin: () => 'http://localhost:3000',
      },
      clock,
      connect: () => admin,
    })
    onTestFinished(engine.close)
    return portalFor(cluster.kubeconfig, engine)
  }
  const target = { ...DEPLOYMENT, namespace: ns, name: 'web' }
  return {
    ...(await boot()),
    ns,
    url,
    holder,
    target,
    records,
    clock,
    boot,
    commit,
    synced,
    /** Runs git on the repository's main as it is now. */
    async git(...args: string[]) {
      await git('pull', '-q', '--ff-only', remote, 'main')
      return git(...args)
    },
    scale: (replicas: number, more = {}) => ({ type: 'scale', target, replicas, ...more }),
    count: async () => (await cluster.get(target)).spec.replicas,
  }
}
