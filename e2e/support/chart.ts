import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { DEPLOYMENT, type TestCluster } from '../../test/cluster'

/** The path of Helm. With it, the team tests run as the chart's own ServiceAccount, with its Deployment's settings. */
export const HELM = process.env.TRIMTAB_E2E_HELM

const CHART = fileURLToPath(new URL('../../chart', import.meta.url))

export function helm(cluster: TestCluster, namespace: string, ...args: string[]) {
  return promisify(execFile)(HELM!, [...args, '--kubeconfig', cluster.kubeconfig, '--namespace', namespace])
}

/** Installs or upgrades the release `trimtab`. */
export function installChart(cluster: TestCluster, namespace: string, values: object) {
  const settings = Object.entries(values).flatMap(([key, value]) => ['--set-json', `${key}=${JSON.stringify(value)}`])
  return helm(cluster, namespace, 'upgrade', '--install', 'trimtab', CHART, ...settings)
}

/** The flags and variables that a kubelet would give the chart's container. */
export async function containerOf(cluster: TestCluster, namespace: string) {
  const [container] = (await cluster.get({ ...DEPLOYMENT, namespace, name: 'trimtab' })).spec.template.spec.containers
  const env: Record<string, string> = {}
  for (const { name, value, valueFrom } of container.env) {
    const from = valueFrom?.secretKeyRef
    const secret = from && (await cluster.get({ apiVersion: 'v1', kind: 'Secret', namespace, name: from.name }))
    env[name] = secret ? atob(secret.data[from.key]) : value
  }
  return { args: container.args as string[], env }
}
