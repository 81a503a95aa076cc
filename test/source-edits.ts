// Sources to edit, and short readings of the plans that edit them.
import { execFileSync } from 'node:child_process'
import { parse } from 'yaml'
import { scratchFolder } from './caller'
import { application, CHART, commitFiles, OVERLAYS, WEB } from './git-sources'

export const BOX = '/spec/template/spec/containers/0'

export const scale = (object, edits: object = { '/spec/replicas': 3 }): any => ({ verb: 'patch', object, edits })

export const lines = ({ commits }) =>
  commits.flatMap(({ files }) =>
    files.flatMap(({ path, diff }) => [
      path,
      ...diff
        .split('\n')
        .slice(2)
        .filter((line) => /^[+-]/.test(line)),
    ]),
  )

export const codes = ({ warnings }) => warnings.map(({ code }) => code)

export function setUp(files, source, spec = {}) {
  const [repoURL, web] = [commitFiles(scratchFolder(), files), parse(WEB)]
  return { repoURL, web, app: application('shop', { source: { repoURL, ...source }, ...spec }, [web]) }
}

export const withValues = { ...CHART, 'chart/prod.yaml': '# Production\nsize: 1\n' }

export const helm = { path: 'chart', helm: { valueFiles: ['prod.yaml'] } }

export const IMAGE = { [`${BOX}/image`]: 'shop/web:2.0' }

export const SERVICE = 'apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  type: ClusterIP\n'

export const inProd = (text, name = 'web') => ({ ...parse(text), metadata: { name, namespace: 'prod' } })

export const outcome = (planned) => [
  ...planned.routes.flatMap(({ reason }) => (reason ? [`${reason.code}: ${reason.message}`] : [])),
  ...lines(planned),
  ...codes(planned),
]

export const overlay = (rest, more = {}) => ({
  ...OVERLAYS,
  'prod/kustomization.yaml': `resources: [../base]\n${rest}`,
  ...more,
})

export const MERGE = 'apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 1\n'

export const template = (from, to) => ({
  ...withValues,
  'chart/templates/web.yaml': CHART['chart/templates/web.yaml'].replace(from, to),
})

export const umbrella = (repository) => ({
  'chart/Chart.yaml': `apiVersion: v2\nname: all\nversion: 1.0.0\ndependencies:\n  - { name: web, alias: front, version: 1.0.0, repository: "${repository}" }\n`,
  'chart/prod.yaml': '# Production\n',
})

export const prod = { path: 'prod' }

export function amend(repoURL, change) {
  const cwd = new URL(repoURL).pathname
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd })
  change(cwd, git)
  git('commit', '-qm', 'More')
}
