import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { parseAllDocuments } from 'yaml'
import type { ProgramName } from '@/lib/engine/programs/locate'
import { runProgram } from '@/lib/engine/programs/run'
import type { Manifest } from '@/sandbox/kube/api'

// What both reconcilers do before they apply: fetch a branch, and render it with the real programs.

export interface Revision {
  commit: string
  folder: string
}

export interface Release {
  name: string
  namespace: string
  valueFiles: string[]
  /** A map, or YAML. */
  values?: object | string
  flags?: string[]
}

export async function run(program: ProgramName, args: string[], cwd: string): Promise<string> {
  const env = { PATH: process.env.PATH, HOME: cwd, GIT_TERMINAL_PROMPT: '0' }
  const { ok, stdout, stderr } = await runProgram(program, args, { cwd, env, seconds: 60 })
  if (!ok) throw new Error(`${program} failed: ${stderr.trim()}`)
  return String(stdout)
}

/** The sandbox dials nothing but this machine. */
export function isLocal(url = ''): boolean {
  const { protocol = '', hostname = '' } = URL.parse(url) ?? {}
  return protocol === 'file:' || (protocol === 'http:' && ['127.0.0.1', 'localhost'].includes(hostname))
}

function parseManifests(text: string): Manifest[] {
  return parseAllDocuments(text, { version: '1.1' })
    .map((document) => document.toJS() as Manifest | null)
    .filter((object): object is Manifest => Boolean(object?.kind && object.metadata))
}

function listFiles(folder: string, recursive: boolean): string[] {
  return readdirSync(folder, { recursive, encoding: 'utf8' })
    .filter((path) => /\.(ya?ml|json)$/.test(path))
    .map((path) => join(folder, path))
}

export function readFolder(folder: string, recursive = false): Manifest[] {
  return listFiles(folder, recursive).flatMap((file) => parseManifests(readFileSync(file, 'utf8')))
}

export function hasKustomization(folder: string): boolean {
  return ['kustomization.yaml', 'kustomization.yml', 'Kustomization'].some((name) => existsSync(join(folder, name)))
}

export class Builder {
  private readonly heads = new Map<string, Promise<string>>()
  private readonly renders = new Map<string, { input: string; objects: Promise<Manifest[]> }>()

  constructor(private readonly root: string) {
    mkdirSync(root, { recursive: true })
  }

  /** Branches are looked up once a round. */
  startRound(): void {
    this.heads.clear()
  }

  async fetch(url: string, ref = 'HEAD'): Promise<Revision> {
    if (!this.heads.has(url)) this.heads.set(url, run('git', ['ls-remote', '--', url], this.root))
    const refs = (await this.heads.get(url)!).split('\n').map((line) => line.split('\t'))
    const names = [ref, `refs/heads/${ref}`, `refs/tags/${ref}`]
    const commit = refs.find(([, name = '']) => names.includes(name))?.[0] ?? ref
    if (!/^[\da-f]{40}$/.test(commit)) throw new Error(`${url} has no ${ref}.`)
    const folder = join(this.root, commit)
    if (!existsSync(join(folder, '.git', 'index'))) {
      rmSync(folder, { recursive: true, force: true })
      await run('git', ['clone', '--quiet', '--no-checkout', '--', url, folder], this.root)
      await run('git', ['checkout', '--quiet', commit], folder)
    }
    return { commit, folder }
  }

  /** An app is rendered again only when its input has changed. */
  async render(app: string, input: unknown, build: () => Promise<Manifest[]>): Promise<Manifest[]> {
    const digest = createHash('sha256').update(JSON.stringify(input)).digest('hex')
    if (this.renders.get(app)?.input !== digest) this.renders.set(app, { input: digest, objects: build() })
    try {
      return structuredClone(await this.renders.get(app)!.objects)
    } catch (error) {
      // The program's download may have failed.
      setTimeout(() => this.renders.delete(app), 10_000).unref()
      throw error
    }
  }

  /** `fields` are those of a kustomization that is laid over the folder. */
  async kustomize(folder: string, fields: object): Promise<Manifest[]> {
    const layer = mkdtempSync(join(this.root, 'layer-'))
    const resources = (hasKustomization(folder) ? [folder] : listFiles(folder, true)).map((path) =>
      relative(layer, path),
    )
    writeFileSync(join(layer, 'kustomization.yaml'), JSON.stringify({ ...fields, resources }))
    return parseManifests(await run('kustomize', ['build', '--load-restrictor=LoadRestrictionsNone'], layer))
  }

  async helm(chart: string, { name, namespace, valueFiles, values = {}, flags = [] }: Release): Promise<Manifest[]> {
    const layer = mkdtempSync(join(this.root, 'layer-'))
    writeFileSync(join(layer, 'inline.yaml'), typeof values === 'string' ? values : JSON.stringify(values))
    const files = [...valueFiles, 'inline.yaml'].flatMap((file) => ['--values', file])
    const args = ['template', name, chart, '--namespace', namespace, '--no-hooks', ...files, ...flags]
    return parseManifests(await run('helm', args, layer))
  }
}
