import { startTestSandbox, upstreamCrds } from './cluster'

/** One sandbox for all control-plane tests, unless TRIMTAB_TEST_KUBECONFIG names a running one. */
export async function setup() {
  if (process.env.TRIMTAB_TEST_KUBECONFIG) return
  const sandbox = await startTestSandbox({ crds: upstreamCrds(), onProgress: console.log })
  process.env.TRIMTAB_TEST_KUBECONFIG = sandbox.kubeconfig
  return sandbox.stop
}
