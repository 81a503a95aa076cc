import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { z } from 'zod'
import { Problem } from '@/lib/core/model/problem'
import { namespaceSchema } from '@/lib/core/model/target'
import { singleton } from './singleton'

const toggle = z.stringbool('Use true or false.').default(false)
const path = z.string().transform((text) => resolve(text.replace(/^~(?=$|[/\\])/, homedir())))
const webUrl = z.url({ protocol: /^https?$/, error: 'Give a whole URL, such as https://example.com.' })
const PORT_RULE = 'A port is a whole number from 0 to 65535.'

const settingsSchema = z.object({
  kubeconfig: z.string().optional(),
  context: z.string().optional(),
  namespaces: z
    .string()
    .transform((text) => text.split(/[\s,]+/).filter(Boolean))
    .pipe(z.array(namespaceSchema))
    .default([]),
  port: z.string().regex(/^\d+$/, PORT_RULE).transform(Number).pipe(z.number().max(65_535, PORT_RULE)).default(3000),
  host: z.string().default('127.0.0.1'),
  sandbox: toggle,
  sandboxVersion: z.string().optional(),
  sandboxPrometheus: toggle,
  /** Set by the command, once that has started. */
  sandboxPrometheusUrl: webUrl.optional(),
  sandboxPace: z.enum(['real', 'fast']).default('real'),
  team: toggle,
  readOnly: toggle,
  noOpen: toggle,
  stateDir: path.prefault(join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'trimtab')),
  token: z
    .string()
    .regex(/^[!-~]+$/, 'Use letters, digits and punctuation, without spaces.')
    .optional(),
  logLevel: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['debug', 'info', 'warn', 'error', 'silent']))
    .optional(),
  templates: path.optional(),
  owners: path.optional(),
  config: path.optional(),
  storeNamespace: namespaceSchema.optional(),
  publicUrl: webUrl
    .refine((url) => URL.parse(url)?.pathname === '/', 'Trimtab needs a host of its own: leave out the path.')
    .transform((url) => new URL(url).origin)
    .optional(),
  oidcIssuer: webUrl.optional(),
  oidcClientId: z.string().optional(),
  oidcClientSecret: z.string().optional(),
  oidcUsernameClaim: z.string().default('sub'),
  oidcGroupsClaim: z.string().default('groups'),
  oidcScopes: z.string().optional(),
  oidcPrefix: z
    .string()
    .refine((prefix) => !prefix.startsWith('system:'), 'Names that start with system: belong to Kubernetes.')
    .transform((prefix) => (prefix === '-' ? '' : prefix))
    .default('oidc:'),
  oidcAllowedGroups: z
    .string()
    .transform((text) => text.split(',').map((group) => group.trim()))
    .optional(),
  cookieKey: z.string().min(32, 'It needs 32 characters or more. Make one with: openssl rand -hex 32').optional(),
})

export type Settings = z.output<typeof settingsSchema>
export type SettingName = keyof Settings

const WITHOUT_FLAG: SettingName[] = ['token', 'sandboxPace', 'sandboxPrometheusUrl', 'cookieKey', 'oidcClientSecret']

function settingWords(name: SettingName): string[] {
  return name === 'namespaces' ? ['namespace'] : name.split(/(?=[A-Z])/)
}

export function envVariable(name: SettingName): string {
  return `TRIMTAB_${settingWords(name).join('_').toUpperCase()}`
}

/** A message that names the setting in both of the ways that it can be given. */
export function settingProblem(name: SettingName, message: string): Problem {
  const flag = `--${settingWords(name).join('-').toLowerCase()}`
  const label = WITHOUT_FLAG.includes(name) ? envVariable(name) : `${flag} (${envVariable(name)})`
  return new Problem(500, 'bad-setting', `${label}: ${message}`)
}

export function parseSettings(env: Record<string, string | undefined>): Settings {
  const names = settingsSchema.keyof().options
  const given = Object.fromEntries(names.map((name) => [name, env[envVariable(name)]?.trim() || undefined]))
  // A Service named trimtab puts TRIMTAB_PORT=tcp://… into every pod of its namespace.
  if (given.port?.startsWith('tcp://')) given.port = undefined
  const result = settingsSchema.safeParse(given)
  if (result.success) return result.data
  const { path, message } = result.error.issues[0]!
  const name = path[0] as SettingName
  throw settingProblem(name, WITHOUT_FLAG.includes(name) ? message : `"${given[name]}" will not do. ${message}`)
}

/** The command turns its flags into variables, so the server reads only those. */
export function settings(): Settings {
  return singleton('settings', () => parseSettings(process.env))
}
