// Real repositories on disk, and the reconcilers' objects that point at them.
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { planSourceEdits } from '@/lib/engine/writers/git/plan-source-edits'
import { factsOf } from './listed-facts'

export function commitFiles(parent: string, files: Record<string, string>) {
  const dir = mkdtempSync(join(parent, 'repository-'))
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true })
    writeFileSync(join(dir, path), text)
  }
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: dir })
  for (const args of [
    ['init', '-qb', 'main'],
    ['add', '-Af'],
    ['commit', '-qm', 'Start'],
    ['tag', 'v1'],
  ])
    git(...args)
  return `file://${dir}`
}

/** An Application that lists these objects, which get its tracking id. */
export function application(name: string, spec: object, objects: any[], namespace = 'prod'): any {
  const resources = objects.map((object) => {
    const { apiVersion, kind, metadata } = object
    const group = apiVersion.includes('/') ? apiVersion.split('/')[0] : ''
    metadata.namespace ??= namespace
    metadata.annotations = {
      ...metadata.annotations,
      'argocd.argoproj.io/tracking-id': `${name}:${group}/${kind}:${metadata.namespace}/${metadata.name}`,
    }
    return { group, kind, namespace: metadata.namespace, name: metadata.name }
  })
  const metadata = { name, namespace: 'argocd', uid: name }
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata,
    spec: { destination: { name: 'in-cluster', namespace }, ...spec },
    status: { resources },
  }
}

export function planEdits(objects: any[], steps: any[], more: object = {}) {
  const config = { git: [{ url: 'file:///', mode: 'push' as const }], charts: [] }
  return planSourceEdits({
    steps,
    config,
    read: async (work) => work(factsOf(objects)),
    mayAffect: async () => true,
    ...more,
  })
}

export const WEB = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1 # quiet at night
  template:
    spec:
      containers:
        - name: web
          image: "shop/web:1.0"
`

export const CHART = {
  'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
  'chart/values.yaml': 'size: 1\nimage:\n  repository: shop/web\n  tag: "1.0"\n',
  'chart/templates/web.yaml': WEB.replace('1 # quiet at night', '{{ .Values.size }}').replace(
    'shop/web:1.0',
    '{{ .Values.image.repository }}:{{ .Values.image.tag }}',
  ),
}

export const OVERLAYS = {
  'base/kustomization.yaml': 'resources:\n  - web.yaml\n',
  'base/web.yaml': WEB,
  'prod/kustomization.yaml': 'resources:\n  - ../base\n',
  'staging/kustomization.yaml': 'resources:\n  - ../base\n',
}
