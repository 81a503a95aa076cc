import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { stringify } from 'yaml'
import { run } from '@/sandbox/gitops/build'
import type { Manifest } from '@/sandbox/kube/api'
import { APP_PROJECT, APPLICATION, GIT_REPOSITORY, KUSTOMIZATION } from '@/sandbox/kube/types'
import type { World } from '@/sandbox/world'
import { named, webApp, webService } from './example-app'

export const GIT_NAMESPACES = ['argocd', 'flux-system', 'orders-prod', 'orders-staging', 'search']

function toYaml(object: Manifest): string {
  return stringify(
    { ...object, metadata: { ...object.metadata, namespace: undefined } },
    { aliasDuplicateObjects: false },
  )
}

function overlay(name: string, count: string, tag: string): string {
  return `namespace: orders-${name}
resources:
  - ../base
replicas:
  - name: orders
    count: ${count}
images:
  - name: registry.example.com/shop/orders
    newTag: ${tag}
`
}

function listFiles(): Record<string, string> {
  const [orders, search] = [named('shop', 'orders'), named('shop', 'search')]
  return {
    'orders/base/kustomization.yaml': 'resources:\n  - deployment.yaml\n  - service.yaml\n',
    'orders/base/deployment.yaml': toYaml(webApp(orders, 1, 'latest')).replace('  replicas: 1\n', ''),
    'orders/base/service.yaml': toYaml(webService(orders, { type: 'ClusterIP' })),
    'orders/prod/kustomization.yaml': overlay('prod', '2 # one for each zone', '4.1.0'),
    'orders/staging/kustomization.yaml': overlay('staging', '1', '4.2.0'),
    'search/chart/Chart.yaml': 'apiVersion: v2\nname: search\nversion: 1.0.0\n',
    'search/chart/values.yaml': 'replicaCount: 1\nimage:\n  tag: 7.3.0\nservice:\n  type: ClusterIP\n',
    'search/chart/templates/deployment.yaml': toYaml(webApp(search, 1, 'TAG'))
      .replace('replicas: 1', 'replicas: {{ .Values.replicaCount }}')
      .replace('TAG', '{{ .Values.image.tag }}'),
    'search/chart/templates/service.yaml': toYaml(webService(search, { type: 'TYPE' })).replace(
      'TYPE',
      '{{ .Values.service.type }}',
    ),
    'search/prod/values.yaml': '# What production changes of the chart.\nreplicaCount: 2\n',
  }
}

function application(name: string, namespace: string, source: object): Manifest {
  const spec = {
    project: 'default',
    source: { targetRevision: 'main', ...source },
    destination: { server: 'https://kubernetes.default.svc', namespace },
    syncPolicy: { automated: { prune: true, selfHeal: true } },
  }
  return { ...APPLICATION, metadata: { namespace: 'argocd', name }, spec }
}

/** A repository in `folder`, with a kustomize app in two overlays and a Helm app, and the objects that deploy them. */
export async function seedGitApps({ api }: World, folder: string): Promise<void> {
  const [work, bare] = [join(folder, 'work'), join(folder, 'apps.git')]
  rmSync(folder, { recursive: true, force: true })
  for (const [path, text] of Object.entries(listFiles())) {
    mkdirSync(dirname(join(work, path)), { recursive: true })
    writeFileSync(join(work, path), text)
  }
  const author = ['-c', 'user.name=Sandbox', '-c', 'user.email=sandbox@example.com']
  await run('git', ['init', '--initial-branch=main'], work)
  await run('git', ['add', '--all'], work)
  await run('git', [...author, 'commit', '--message=Add orders and search'], work)
  await run('git', ['clone', '--bare', work, bare], folder)
  rmSync(work, { recursive: true })

  const url = pathToFileURL(bare).href
  const flux = (name: string): Manifest['metadata'] => ({ namespace: 'flux-system', name })
  const sourceRef = { kind: GIT_REPOSITORY.kind, name: 'apps' }
  const manifests: Manifest[] = [
    { ...APP_PROJECT, metadata: { namespace: 'argocd', name: 'default' }, spec: { sourceRepos: ['*'] } },
    application('orders-prod', 'orders-prod', { repoURL: url, path: 'orders/prod' }),
    application('search', 'search', {
      repoURL: url,
      path: 'search/chart',
      helm: { valueFiles: ['../prod/values.yaml'] },
    }),
    { ...GIT_REPOSITORY, metadata: flux('apps'), spec: { url, ref: { branch: 'main' }, interval: '1m' } },
    {
      ...KUSTOMIZATION,
      metadata: flux('orders-staging'),
      spec: { sourceRef, path: './orders/staging', prune: true, interval: '1m' },
    },
  ]
  for (const manifest of manifests) await api.create(manifest)
}
