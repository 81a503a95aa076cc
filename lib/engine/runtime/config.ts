import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from 'yaml'
import { z } from 'zod'
import { dotted, pointer } from '@/lib/core/model/pointer'
import { errorMessage, Problem } from '@/lib/core/model/problem'
import { parseRepository } from '@/lib/core/model/repository'
import { namespaceSchema } from '@/lib/core/model/target'
import { settingProblem, settings } from './settings'
import { singleton } from './singleton'

const SECRETS = ['token', 'password', 'url', 'secret'] as const
type SecretName = (typeof SECRETS)[number]
type SecretFields<Name extends SecretName> = Partial<Record<`${Name}Env` | `${Name}File`, string>>

const NO_PASSWORD = 'Leave the credentials out of the URL, and name them with a key that ends in Env or File.'

const text = z.string().trim().min(1, 'This is empty.')
const variable = text.regex(/^[A-Za-z_]\w*$/, 'Give the name of a variable, not its value.').optional()
const file = text.optional()
const namespaces = z.array(namespaceSchema).optional().describe('Default: every namespace.')
const webUrl = z
  .url({ protocol: /^https?$/, error: 'Give a whole URL, such as https://example.com.' })
  .refine((url) => !URL.parse(url)?.password, NO_PASSWORD)

function address(protocols: string[], example: string): z.ZodString {
  const isPublic = (url?: URL): boolean => !url?.password && (url?.protocol === 'ssh:' || !url?.username)
  return text
    .refine((url) => protocols.includes(parseRepository(url)?.protocol ?? ''), `Give a whole URL, such as ${example}.`)
    .refine((url) => isPublic(parseRepository(url)), NO_PASSWORD)
    .describe('A repository, or a prefix that ends in /.')
}

function choice<const Options extends [string, ...string[]]>(...options: Options): z.ZodType<Options[number], unknown> {
  return z.preprocess((value) => (typeof value === 'string' ? value.trim().toLowerCase() : value), z.enum(options))
}

/** A heading whose entries are all commented out is null in YAML. */
function section<Entry extends z.ZodType>(entry: Entry): z.ZodType<z.output<Entry>[], unknown> {
  return z
    .array(entry, 'This must be a list: start each entry with "- ".')
    .nullish()
    .transform((entries) => entries ?? [])
}

const gitSchema = z
  .strictObject({
    url: address(['https:', 'http:', 'ssh:', 'file:'], 'https://git.example.com/ops/apps.git'),
    forge: choice('github', 'gitlab', 'gitea').optional().describe('Without one, changes can only be pushed.'),
    api: webUrl.optional().describe("The forge's API, where its default is wrong."),
    tokenEnv: variable,
    tokenFile: file,
    mode: choice('pull-request', 'push').optional().describe('Default: pull-request where there is a forge.'),
    namespaces,
    clusters: z.array(text).optional().describe('Whose objects may be changed through it. Default: every cluster’s.'),
  })
  .refine(({ forge, mode }) => forge || mode !== 'pull-request', {
    path: ['mode'],
    error: 'Pull requests need a forge: github, gitlab or gitea.',
  })
  .transform((entry) => ({ ...entry, mode: entry.mode ?? (entry.forge ? 'pull-request' : 'push') }))

const chartsSchema = z.strictObject({
  url: address(['https:', 'http:', 'oci:'], 'https://charts.example.com or oci://registry.example.com/charts/'),
  username: text.optional(),
  passwordEnv: variable,
  passwordFile: file,
})

const clusterSchema = z.strictObject({
  context: text,
  production: z.boolean('Write true or false.').optional().describe('Its pages and reviews look different.'),
  approval: z.boolean('Write true or false.').optional().describe('Team mode: every change needs a second person.'),
})

const prometheusSchema = z.strictObject({
  url: webUrl,
  cluster: text.optional().describe('Default: every cluster.'),
  labels: z
    .record(z.string().regex(/^[A-Za-z_]\w*$/), z.string('Put this value in quotes.'))
    .optional()
    .describe('Added to each query.'),
  tokenEnv: variable,
  tokenFile: file,
  caFile: file.describe("The CA that signed the server's certificate, as PEM."),
  tenant: z
    .string('Put this value in quotes.')
    .trim()
    .regex(/^[!-~]+$/, 'Use letters, digits and punctuation, without spaces.')
    .optional()
    .describe('For Mimir, Cortex or Thanos.'),
  tenantHeader: text
    .regex(/^[\w-]+$/, "Give a header's name, such as THANOS-TENANT.")
    .optional()
    .describe('Default: X-Scope-OrgID.'),
})

const notifySchema = z
  .strictObject({
    urlEnv: variable,
    urlFile: file,
    secretEnv: variable.describe('Signs each request.'),
    secretFile: file,
    format: choice('slack', 'json').default('json'),
    namespaces,
  })
  .refine(({ urlEnv, urlFile }) => urlEnv ?? urlFile, "Name the webhook's URL with urlEnv or urlFile.")

const configSchema = z.strictObject({
  git: section(gitSchema).describe('The only Git repositories that Trimtab fetches and changes.'),
  charts: section(chartsSchema).describe('The only Helm repositories that Trimtab fetches charts from.'),
  prometheus: section(prometheusSchema).describe('Without one, Trimtab looks for a Prometheus in the cluster.'),
  notify: section(notifySchema),
  clusters: section(clusterSchema).describe(
    'The contexts of --kubeconfig that team mode serves, and that All clusters starts with.',
  ),
})

export type Config = z.output<typeof configSchema>
export type GitConfig = Config['git'][number]
export type ChartsConfig = Config['charts'][number]
export type PrometheusConfig = Config['prometheus'][number]

export function configJsonSchema(): object {
  return { title: "Trimtab's configuration", ...z.toJSONSchema(configSchema, { io: 'input' }) }
}

/** `readSecret(entry, 'token')` is what `tokenEnv` or `tokenFile` names, as it is now; undefined if neither is given. */
export function readSecret<Name extends SecretName>(entry: SecretFields<Name>, name: Name): string | undefined {
  const [variable, file] = [entry[`${name}Env`], entry[`${name}File`]]
  if (!variable && !file) return undefined
  const value = (file ? readText(file) : process.env[variable!])?.trim()
  if (value) return value
  throw new Problem(500, 'bad-setting', file ? `${file} is empty.` : 'The variable that this names is not set.')
}

export function readCa(file: string): string {
  const pem = readText(file)
  if (pem.includes('-----BEGIN CERTIFICATE-----')) return pem
  throw new Problem(500, 'bad-setting', `${file} holds no certificate in PEM.`)
}

function readText(file: string): string {
  try {
    return legacyHookDecode(readFileSync(file))
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException
    throw new Problem(
      500,
      'bad-setting',
      `${file} ${code === 'ENOENT' ? 'does not exist' : `cannot be read (${code})`}.`,
    )
  }
}

/** Where a path's key is written, or else the nearest thing around it. */
function findOffset(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0
  const parent = document.getIn(path.slice(0, -1), true)
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
    : document.getIn(path, true)
  return isNode(node) && node.range ? node.range[0] : findOffset(document, path.slice(0, -1))
}

function describeUnknown(key: string): string {
  return /^(token|password|url|secret)$/i.test(key)
    ? `A secret is never written here. Name it with ${key.toLowerCase()}Env or ${key.toLowerCase()}File.`
    : 'This name is unknown. Check its spelling, letter case and indentation.'
}

/** No message quotes the file, in case a secret was written there. `file` is where relative paths start. */
export function parseConfig(source: string, file: string): Config {
  const lineCounter = new LineCounter()
  const document = parseDocument(source, { lineCounter, prettyErrors: false, merge: true })
  const fault = (offset: number, message: string): Problem =>
    settingProblem('config', `${file}, line ${lineCounter.linePos(offset).line}: ${message}`)
  const faultAt = (path: PropertyKey[], message: string): Problem =>
    fault(findOffset(document, path), `${dotted(pointer(...path.map(String))) || 'The file'}: ${message}`)

  const odd = /^```|^ *\u00a0|:\u00a0/m.exec(source)
  if (odd) throw fault(odd.index, odd[0] === '```' ? 'Remove the Markdown fence.' : 'Retype the no-break space here.')
  const [error] = document.errors
  if (error) throw fault(error.pos[0], error.code === 'MULTIPLE_DOCS' ? 'Keep to one YAML document.' : error.message)
  let content: unknown
  try {
    content = document.toJS() ?? {}
  } catch (cause) {
    throw settingProblem('config', `${file}: ${errorMessage(cause)}`)
  }
  const result = configSchema.safeParse(content, {
    error: ({ code, input }) => (code === 'invalid_type' && input === undefined ? 'This is missing.' : undefined),
  })
  if (!result.success) {
    const { issues } = result.error
    const unknown = issues.find((issue) => issue.code === 'unrecognized_keys')
    if (unknown) throw faultAt([...unknown.path, unknown.keys[0]!], describeUnknown(unknown.keys[0]!))
    throw faultAt(issues[0]!.path, issues[0]!.message)
  }
  const locate = (path: string): string => resolve(dirname(file), path.replace(/^~(?=\/)/, homedir()))
  for (const [index, entry] of result.data.prometheus.entries()) {
    if (!entry.caFile) continue
    entry.caFile = locate(entry.caFile)
    try {
      readCa(entry.caFile)
    } catch (cause) {
      throw faultAt(['prometheus', index, 'caFile'], errorMessage(cause))
    }
  }
  for (const part of ['git', 'charts', 'prometheus', 'notify'] as const) {
    for (const [index, entry] of (result.data[part] as SecretFields<SecretName>[]).entries()) {
      for (const name of SECRETS) {
        const path = entry[`${name}File`]
        const at = [part, index, name + (path ? 'File' : 'Env')]
        if (path && entry[`${name}Env`]) throw faultAt(at, `Give this or ${name}Env, not both.`)
        if (path) entry[`${name}File`] = locate(path)
        try {
          readSecret<SecretName>(entry, name)
        } catch (cause) {
          throw faultAt(at, errorMessage(cause))
        }
      }
    }
  }
  return result.data
}

/** The file that was given, else the default one if it exists. */
export function loadConfig(given: string | undefined): Config {
  const file = given ?? join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'trimtab', 'config.yaml')
  if (existsSync(/*turbopackIgnore: true*/ file)) return parseConfig(readText(file), file)
  if (given) throw settingProblem('config', `${file} does not exist.`)
  return configSchema.parse({})
}

export function config(): Config {
  return singleton('config', () => loadConfig(settings().config))
}
