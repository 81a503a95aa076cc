import { Command } from 'commander'
import { SANDBOX_VERSIONS } from '@/lib/core/features/sandbox/dials'
import { envVariable, type SettingName } from '@/lib/engine/runtime/settings'
import manifest from '@/package.json'

const VARIABLES = `
Each flag is also a variable: --state-dir is TRIMTAB_STATE_DIR. Secrets are variables only:
  TRIMTAB_TOKEN               fixes the launch token
  TRIMTAB_COOKIE_KEY          seals sign-ins and records in team mode (32 characters or more)
  TRIMTAB_OIDC_CLIENT_SECRET  the OIDC client's secret`

function command(): Command {
  const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value]
  return new Command('trimtab')
    .description("Serves your kubeconfig's clusters in the browser. With no kubeconfig, it starts a sandbox cluster.")
    .version(manifest.version, '-v, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .option('--kubeconfig <FILE>', 'default: KUBECONFIG, else ~/.kube/config')
    .option('--context <NAME>', 'the cluster to open first (default: the current context)')
    .option('-n, --namespace <NAME>', 'a namespace to offer if you cannot list them; repeatable', collect)
    .option('--port <PORT>', 'default: 3000; 0 picks a free one')
    .option('--host <ADDRESS>', 'the address to listen on (default: 127.0.0.1)')
    .option('--read-only', 'show and review, but change nothing')
    .option('--state-dir <DIR>', 'where the history is kept (default: ~/.local/state/trimtab)')
    .option('--no-open', 'do not open a browser')
    .option('--config <FILE>', 'Git, Prometheus, notices and clusters (default: ~/.config/trimtab/config.yaml)')
    .option('--templates <DIR>', 'a folder of your own templates for the catalogue')
    .option('--owners <DIR>', 'a folder of owner files, which describe your operators')
    .option('--log-level <LEVEL>', 'debug, info, warn, error or silent')
    .optionsGroup('Sandbox:')
    .option('--sandbox', 'start a local Kubernetes control plane with example apps')
    .option('--sandbox-version <VERSION>', `${SANDBOX_VERSIONS.join(', ')} (default: the first)`)
    .option('--sandbox-prometheus', 'also start a Prometheus, with two weeks of synthetic history')
    .optionsGroup('Teams:')
    .option('--team', 'let people sign in and act with their own permissions')
    .option('--public-url <URL>', 'the address that browsers use')
    .option('--store-namespace <NAME>', "where records are kept (default: the pod's own namespace)")
    .option('--oidc-issuer <URL>', "the identity provider's issuer")
    .option('--oidc-client-id <ID>', "Trimtab's client there; its callback is /auth/callback")
    .option('--oidc-username-claim <CLAIM>', 'default: sub')
    .option('--oidc-groups-claim <CLAIM>', 'default: groups')
    .option(
      '--oidc-prefix <PREFIX>',
      'put before each user and group; - for none (default: oidc:)',
      (text) => text || '-',
    )
    .option('--oidc-allowed-groups <GROUPS>', 'the only groups to act as, with their prefix, separated by commas')
    .option(
      '--oidc-scopes <SCOPES>',
      'default: openid, and those of profile, email, groups and offline_access on offer',
    )
    .addHelpText('after', VARIABLES)
    .showHelpAfterError('Run trimtab --help for the flags.')
}

/** The flags as the variables that they stand for. Help, the version and a bad flag end the process here. */
export function variablesFrom(args: string[]): Record<string, string> {
  const { open, namespace, ...named } = command().parse(args, { from: 'user' }).opts()
  const given = Object.entries({ ...named, namespaces: namespace, noOpen: open ? undefined : true })
  return Object.fromEntries(
    given.flatMap(([name, value]) => (value === undefined ? [] : [[envVariable(name as SettingName), String(value)]])),
  )
}
