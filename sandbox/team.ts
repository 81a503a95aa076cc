import { randomBytes } from 'node:crypto'
import { SANDBOX_NAMESPACE } from '@/lib/core/features/sandbox/dials'
import { Api, type Connection } from './kube/api'
import type { Account } from './team-pages'
import { startProvider } from './team-provider'
import { EXAMPLE_ROLES, installExampleRoles, installPortalAccount, portalKubeconfig } from './team-roles'

export function exampleAccounts(): Map<string, Account> {
  const roles = Object.entries(EXAMPLE_ROLES)
  return new Map(roles.map(([name, { title, about, group }]) => [name, { title, about, groups: [group] }]))
}

/** Makes a running sandbox a team's cluster, and returns the variables that start Trimtab as its portal. */
export async function startTeam(admin: Connection, dir: string, publicUrl: string): Promise<Record<string, string>> {
  const api = new Api(admin)
  await Promise.all([installExampleRoles(api), installPortalAccount(api)])
  const kubeconfig = await portalKubeconfig(api, dir, SANDBOX_NAMESPACE)
  api.close()
  const { variables } = await startProvider({ publicUrl, accounts: exampleAccounts() })
  return {
    ...variables,
    TRIMTAB_KUBECONFIG: kubeconfig,
    TRIMTAB_STORE_NAMESPACE: SANDBOX_NAMESPACE,
    TRIMTAB_PUBLIC_URL: publicUrl,
    TRIMTAB_COOKIE_KEY: randomBytes(32).toString('hex'),
    TRIMTAB_OIDC_PREFIX: 'oidc:',
  }
}
