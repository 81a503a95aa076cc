// Tries the usual edits on apps from local Git repositories, and judges each by a render of its own.
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { parseAllDocuments } from 'yaml'
import { runProgram, withFiles } from '@/lib/engine/programs/run'
import { application, commitFiles, planEdits } from '@/test/git-sources'
import { median, report } from './figures'

const WORKLOADS = ['Deployment', 'StatefulSet', 'DaemonSet']
const VALUES = 'bench-values.yaml'
const CONTAINER = '/spec/template/spec/containers/0'

/** The last commit of a clone, as a new repository. A chart needs only its own folder, and gets empty values. */
function copyApp(parent, clone, path) {
  const dir = new URL(commitFiles(parent, { [VALUES]: '' })).pathname
  const git = (cwd, ...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd, maxBuffer: 2 ** 30 })
  const isChart = git(clone, 'ls-tree', 'HEAD', join(path, 'Chart.yaml')).length > 0
  execFileSync('tar', ['-x'], { cwd: dir, input: git(clone, 'archive', 'HEAD', isChart ? path : '.') })
  git(dir, 'add', '-Af')
  git(dir, 'commit', '-qm', 'Copy')
  return { dir, isChart, restore: () => [git(dir, 'checkout', '-q', '.'), git(dir, 'clean', '-qfd')] }
}

async function render({ dir, isChart }, path) {
  const flags = ['-n', 'prod', '-f', VALUES, '--kube-version', '1.34.0', '--no-hooks']
  const { ok, stdout, stderr } = await (isChart
    ? runProgram('helm', ['template', 'shop', `./${path}`, ...flags], { cwd: dir })
    : existsSync(join(dir, path, 'kustomization.yaml')) || existsSync(join(dir, path, 'kustomization.yml'))
      ? runProgram('kustomize', ['build', path], { cwd: dir })
      : {
          ok: true,
          stdout: execFileSync('sh', ['-c', 'for f in *.yaml; do echo; echo ---; cat "$f"; done'], {
            cwd: join(dir, path),
          }),
        })
  if (!ok) throw new Error(stderr)
  return parseAllDocuments(String(stdout), { uniqueKeys: false }).flatMap((document) => document.toJS() ?? [])
}

function flatten(objects) {
  const walk = (value, path) =>
    typeof value === 'object'
      ? Object.entries(value ?? {}).flatMap(([key, item]) => walk(item, `${path}/${key}`))
      : [[path, String(value)]]
  return new Map(objects.flatMap((object) => walk(object, `${object.kind} ${object.metadata.name} `)))
}

function differing(a, b) {
  return [...new Set([...a.keys(), ...b.keys()])].filter((key) => a.get(key) !== b.get(key))
}

function listEdits({ kind, spec }) {
  if (kind === 'Service' && spec.clusterIP !== 'None')
    return [['/spec/type', spec.type === 'LoadBalancer' ? 'ClusterIP' : 'LoadBalancer']]
  if (!WORKLOADS.includes(kind)) return []
  const [, name, tag = ''] = /^(.*?)(?::([^/:@]+))?(?:@.*)?$/.exec(spec.template.spec.containers[0].image)
  const newer = /\d+\.\d+\.\d/.test(tag) ? tag.replace(/(?<=\d+\.\d+\.)\d+/, (patch) => Number(patch) + 1) : '9.9.9'
  return [
    ...(kind === 'DaemonSet' ? [] : [['/spec/replicas', (spec.replicas ?? 1) + 2]]),
    [`${CONTAINER}/image`, `${name}:${newer}`],
    [`${CONTAINER}/resources/requests/cpu`, '37m'],
  ]
}

async function judge(app, path, noise, before, { object, field, value }, { routes: [route], commits, warnings }) {
  if (route.to !== 'source') return ['refused', route.reason?.message ?? route.why]
  for (const file of commits.flatMap(({ files }) => files)) {
    mkdirSync(dirname(join(app.dir, file.path)), { recursive: true })
    if (file.content === undefined) rmSync(join(app.dir, file.path))
    else writeFileSync(join(app.dir, file.path), file.content)
  }
  const after = flatten(await render(app, path).finally(app.restore))
  const key = `${object.kind} ${object.metadata.name} ${field}`
  const others = differing(before, after).filter((other) => other !== key && !noise.includes(other))
  const warning = warnings.find(({ code }) => code === 'side-effects')
  if (after.get(key) !== String(value)) return ['wrong', `it is ${after.get(key)}`]
  if (warning) return ['side effects', warning.message]
  return others.length > 0 ? ['wrong', `also ${others.join(', ')}`] : ['exact']
}

/** Each app is `CLONE:PATH`. */
export async function measureEdits(apps) {
  const results = []
  for (const [clone, path = '.'] of apps.map((one) => one.split(':'))) {
    await withFiles(new Map(), async (parent) => {
      const app = copyApp(parent, clone, path)
      const objects = await render(app, path)
      const before = flatten(objects)
      const noise = differing(before, flatten(await render(app, path)))
      const helm = app.isChart ? { valueFiles: [`/${VALUES}`] } : undefined
      const holder = application('shop', { source: { repoURL: `file://${app.dir}`, path, helm } }, objects)
      for (const object of objects) {
        for (const [field, value] of listEdits(object)) {
          const step = { verb: 'patch', object, edits: { [field]: value } }
          const plan = await planEdits([holder], [step], { addAbsent: true })
          const [outcome, why] = await judge(app, path, noise, before, { object, field, value }, plan)
          results.push({ isChart: app.isChart, outcome, renders: plan.renders })
          if (why) console.log(`${outcome}: ${path}, ${object.metadata.name}, ${basename(field)}: ${why}`)
        }
      }
    })
  }
  for (const [title, rows] of [
    ['Plain and kustomize', results.filter(({ isChart }) => !isChart)],
    ['Charts', results.filter(({ isChart }) => isChart)],
    ['All', results],
  ]) {
    const count = (outcome) => rows.filter((row) => row.outcome === outcome).length
    const counts = ['exact', 'side effects', 'refused', 'wrong'].map((outcome) => `${count(outcome)} ${outcome}`)
    const runs = rows.map(({ renders }) => renders)
    const met = count('exact') >= 0.9 * rows.length && count('wrong') === 0
    const figure = `${rows.length} edits: ${counts.join(', ')}; ${median(runs)} renders, at most ${Math.max(...runs)}`
    report(title, figure, rows === results ? { met, is: '90% exact, none wrong' } : undefined)
  }
}
