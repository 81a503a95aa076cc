import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, dirname, join, resolve } from 'node:path'
import { parseAllDocuments } from 'yaml'
import { z } from 'zod'
import { errorMessage, Problem } from '@/lib/core/model/problem'

const text = z.string().trim().optional()
const toggle = z.stringbool().optional()

// client-node's loader differs from kubectl's: it refuses a name that two files share, lets the last file's current
// context win, and drops tokenFile and as-groups.
function fileSchemaIn(folder: string): z.ZodType<KubeconfigFile> {
  const beside = (path?: string): string | undefined => path && resolve(folder, path)
  const cluster = clusterSchema.transform((found) => ({
    ...found,
    'certificate-authority': beside(found['certificate-authority']),
  }))
  const user = userSchema.transform(({ exec, ...found }) => ({
    ...found,
    'client-certificate': beside(found['client-certificate']),
    'client-key': beside(found['client-key']),
    tokenFile: beside(found.tokenFile),
    exec: exec && { ...exec, command: /[/\\]/.test(exec.command) ? resolve(folder, exec.command) : exec.command },
  }))
  return z.object({
    'current-context': z.string().optional(),
    clusters: z.array(z.object({ name: z.string().default(''), cluster: cluster.prefault({}) })).default([]),
    users: z.array(z.object({ name: z.string().default(''), user: user.prefault({}) })).default([]),
    contexts: z.array(z.object({ name: z.string().default(''), context: contextSchema.prefault({}) })).default([]),
  })
}

const clusterSchema = z.object({
  server: text,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'insecure-skip-tls-verify': toggle,
  'tls-server-name': text,
  'proxy-url': text,
  'disable-compression': toggle,
  extensions: z.array(z.object({ name: text, extension: z.unknown().optional() })).optional(),
})

const execSchema = z.object({
  apiVersion: text,
  command: z.string().trim(),
  args: z.array(z.string()).optional(),
  env: z.array(z.object({ name: z.string(), value: z.string().default('') })).optional(),
  installHint: text,
  provideClusterInfo: toggle,
})

const userSchema = z.object({
  token: text,
  tokenFile: text,
  username: text,
  password: z.string().optional(),
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  as: text,
  'as-uid': text,
  'as-groups': z.array(z.string()).optional(),
  'as-user-extra': z.record(z.string(), z.array(z.string())).optional(),
  exec: execSchema.optional(),
  'auth-provider': z.object({ name: z.string(), config: z.record(z.string(), z.string()).optional() }).optional(),
})

const contextSchema = z.object({ cluster: z.string().optional(), user: z.string().optional(), namespace: text })

export type ClusterEntry = z.output<typeof clusterSchema>
export type UserEntry = z.output<typeof userSchema>
export type ExecEntry = z.output<typeof execSchema>

interface KubeconfigFile {
  'current-context'?: string
  clusters: { name: string; cluster: ClusterEntry }[]
  users: { name: string; user: UserEntry }[]
  contexts: { name: string; context: z.output<typeof contextSchema> }[]
}

export interface Kubeconfig extends KubeconfigFile {
  files: string[]
}

/** A context with its cluster and user looked up. */
export interface Context {
  name: string
  namespace?: string
  userName: string
  cluster: ClusterEntry & { server: string }
  user: UserEntry
}

export function brokenKubeconfig(message: string, cause?: unknown): Problem {
  return new Problem(503, 'bad-kubeconfig', message, { cause })
}

/** As kubectl finds them: the given file, else those of KUBECONFIG that exist, else ~/.kube/config. */
export function findKubeconfigs(given?: string, listed = process.env.KUBECONFIG): string[] {
  const pathsIn = (list: string): string[] =>
    list
      .split(delimiter)
      .filter(Boolean)
      .map((file) => resolve(file.trim().replace(/^~(?=[/\\])/, homedir())))
  if (given) return existsSync(given) ? [resolve(given)] : pathsIn(given)
  return (listed ? pathsIn(listed) : [join(homedir(), '.kube', 'config')]).filter((file) => existsSync(file))
}

function readKubeconfig(file: string): KubeconfigFile {
  let content: unknown
  try {
    const bytes = readFileSync(file)
    // Windows PowerShell's `>` writes UTF-16, which kubectl reads.
    const source = new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes)
    // Every scalar stays text, so a context named 1.10 or 007 keeps its name.
    const [document] = parseAllDocuments(source, {
      schema: 'failsafe',
      customTags: ['null'],
      merge: true,
      uniqueKeys: false,
    })
    // The parser's own message quotes the line, which may hold a token.
    if (document?.errors[0]) throw new Error(`it is not YAML at line ${document.errors[0].linePos?.[0].line}`)
    content = document?.toJS({ reviver: (_, value) => value ?? undefined })
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT'
    throw brokenKubeconfig(
      `Cannot read the kubeconfig ${file}: ${missing ? 'no such file' : errorMessage(error)}.`,
      error,
    )
  }
  const result = fileSchemaIn(dirname(file)).safeParse(content ?? {})
  if (result.success) return result.data
  const { path, message } = result.error.issues[0]!
  throw brokenKubeconfig(`${file} is not a kubeconfig. At ${z.core.toDotPath(path) || 'its top level'}: ${message}.`)
}

/** Merges as kubectl does: the first file to set the current context, or to use a name, wins. */
export function loadKubeconfig(files: string[]): Kubeconfig {
  const read = files.map(readKubeconfig)
  return {
    files,
    'current-context': read.map((file) => file['current-context']).find(Boolean),
    clusters: read.flatMap((file) => file.clusters),
    users: read.flatMap((file) => file.users),
    contexts: read.flatMap((file) => file.contexts),
  }
}

export function listContextNames(config: Kubeconfig): string[] {
  return [...new Set(config.contexts.map(({ name }) => name))]
}

/** One broken context spoils no other: it fails only here, when it is used. */
export function resolveContext(config: Kubeconfig, wanted?: string): Context {
  const names = listContextNames(config)
  const where = `the kubeconfig ${config.files.join(', ')}`
  const name = wanted || config['current-context'] || names[0]
  if (name === undefined) throw brokenKubeconfig(`There is no context in ${where}.`)
  const context = config.contexts.find((entry) => entry.name === name)?.context
  if (!context) {
    const choices = names.length > 0 ? `It has: ${names.join(', ')}.` : 'It has none.'
    throw new Problem(404, 'unknown-cluster', `There is no context "${name}" in ${where}. ${choices}`)
  }
  const cluster = config.clusters.find((entry) => entry.name === context.cluster)?.cluster
  const user = context.user ? config.users.find((entry) => entry.name === context.user)?.user : {}
  const broken = (what: string): Problem => brokenKubeconfig(`Context "${name}" in ${where} ${what}.`)
  if (!cluster) throw broken(`names the cluster "${context.cluster ?? ''}", which is not defined`)
  if (!user) throw broken(`names the user "${context.user}", which is not defined`)
  if (!cluster.server) throw broken('has a cluster without a server')
  const server = cluster.server.includes('://') ? cluster.server : `https://${cluster.server}`
  if (!/^https?:$/.test(URL.parse(server)?.protocol ?? '')) throw broken(`has the server "${server}", which is no URL`)
  if (user['as-groups']?.length && !user.as) throw broken('has a user with as-groups but without as')
  const userName = user.as || context.user || 'anonymous'
  return { name, namespace: context.namespace || undefined, userName, cluster: { ...cluster, server }, user }
}
