import { randomBytes } from 'node:crypto'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { BrowserContext, Page } from '@playwright/test'
import { exampleAccounts } from '../../sandbox/team'
import { startProvider } from '../../sandbox/team-provider'
import {
  EXAMPLE_ROLES,
  grantRole,
  installExampleRoles,
  installPortalAccount,
  portalKubeconfig,
  tokenFor,
} from '../../sandbox/team-roles'
import { connect, type TestCluster } from '../../test/cluster'
import { startBalancer } from './balancer'
import { containerOf, HELM, installChart } from './chart'
import { test as base, errorsOf, expect } from './test'
import { apiAt, startTrimtab, type Trimtab } from './trimtab'

export { expect }
export type Role = keyof typeof EXAMPLE_ROLES
export type Team = Awaited<ReturnType<typeof startTeam>>

async function installPortal(cluster: TestCluster, namespace: string, publicUrl: string, oidc: Record<string, string>) {
  if (HELM) {
    const {
      TRIMTAB_OIDC_ISSUER: issuer,
      TRIMTAB_OIDC_CLIENT_ID: clientId,
      TRIMTAB_OIDC_CLIENT_SECRET: clientSecret,
    } = oidc
    await installChart(cluster, namespace, { publicUrl, oidc: { issuer, clientId, clientSecret } })
    return containerOf(cluster, namespace)
  }
  await installPortalAccount(cluster, namespace)
  const env = { ...oidc, TRIMTAB_PUBLIC_URL: publicUrl, TRIMTAB_COOKIE_KEY: randomBytes(32).toString('hex') }
  return { args: ['--team'], env: env as Record<string, string> }
}

async function startTeam() {
  const cluster = connect()
  const dir = mkdtempSync(join(tmpdir(), 'trimtab-team-'))
  const namespace = await cluster.namespace('portal')
  const balancer = await startBalancer()
  const accounts = exampleAccounts()
  const identity = await startProvider({ publicUrl: balancer.url, accounts })
  const [{ args, env }] = await Promise.all([
    installPortal(cluster, namespace, balancer.url, identity.variables),
    installExampleRoles(cluster),
  ])
  const flags = [
    ...args,
    '--host',
    '127.0.0.1',
    '--port',
    '0',
    '--kubeconfig',
    await portalKubeconfig(cluster, dir, namespace),
  ]
  const replicas: Trimtab[] = []

  async function addReplica() {
    const replica = await startTrimtab(flags, { env })
    replicas.push(replica)
    balancer.targets.push(replica.url)
  }

  async function tokenOf(role: Role) {
    const name = `${role}-${namespace}`
    await grantRole(cluster, { kind: 'ServiceAccount', namespace, name }, EXAMPLE_ROLES[role])
    return tokenFor(cluster, namespace, name)
  }

  await Promise.all([addReplica(), addReplica()])
  return {
    /** The balancer before the replicas. */
    url: balancer.url,
    /** Where the portal keeps its records. */
    namespace,
    /** The provider's accounts. Add your own, and bind their groups with the prefix `oidc:`. */
    accounts,
    provider: identity.provider,
    /** What starts a replica. */
    flags,
    env,
    replicas,
    /** Where the balancer sends requests. */
    targets: balancer.targets,
    addReplica,
    /** Ends the oldest replica with SIGKILL. Call `addReplica` before the test ends. */
    async killReplica() {
      balancer.targets.shift()
      await replicas.shift()!.stop('SIGKILL')
    },
    /** The token of a ServiceAccount that may do what the role may. */
    tokenOf,
    apiAs: async (role: Role) => apiAt(balancer.url, await tokenOf(role)),
    async stop() {
      await Promise.all(replicas.map((replica) => replica.stop()))
      for (const part of [balancer, identity]) part.stop()
      cluster.close()
      rmSync(dir, { recursive: true })
    },
  }
}

/** From Trimtab's sign-in page, through the provider's choice of roles, and back. */
export async function chooseAccount(page: Page, account: string) {
  await page.getByRole('link', { name: /^Sign in/ }).click()
  await page.locator(`button[value="${account}"]`).click()
  await page.waitForURL(({ pathname }) => !/^\/(choose|auth)/.test(pathname))
}

/** Name a file that uses this team*.spec.ts, and CI runs it under the Helm chart too. */
export const test = base.extend<
  { signIn(account: Role | (string & {}), path?: string): Promise<Page> },
  { team: Team }
>({
  /** Two replicas in team mode on the run's sandbox, with the example roles. */
  team: [
    async ({}, use) => {
      const team = await startTeam()
      await use(team)
      await team.stop()
    },
    { scope: 'worker', timeout: 180_000 },
  ],
  /** Gives a page in a browser of its own, signed in and at `path`. */
  async signIn({ browser, team, allowedErrors }, use) {
    const contexts = new Map<BrowserContext, string[]>()
    await use(async (account, path = '/') => {
      const context = await browser.newContext({ baseURL: team.url })
      contexts.set(context, errorsOf(context))
      const page = await context.newPage()
      await page.goto(path)
      await chooseAccount(page, account)
      return page
    })
    const errors = [...contexts.values()].flat()
    await Promise.all([...contexts.keys()].map((context) => context.close()))
    expect(errors.filter((error) => !allowedErrors.some((allowed) => allowed.test(error)))).toEqual([])
  },
})
