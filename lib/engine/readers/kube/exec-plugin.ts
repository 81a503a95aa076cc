import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { z } from 'zod'
import { Problem } from '@/lib/core/model/problem'
import type { Context, ExecEntry } from './kubeconfig'

/** Long enough for a plugin that sends the person through a browser. */
const DEADLINE_MS = 120_000

const replySchema = z.object({
  status: z
    .object({
      token: z.string().trim().nullish(),
      clientCertificateData: z.string().nullish(),
      clientKeyData: z.string().nullish(),
      expirationTimestamp: z.string().nullish(),
    })
    .refine((status) => status.token || status.clientCertificateData),
})

function execInfo({ cluster }: Context, exec: ExecEntry, ca?: Buffer): string {
  const { extensions, 'certificate-authority': _, ...shared } = cluster
  const config = extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension
  const info = { ...shared, 'certificate-authority-data': ca?.toString('base64'), config }
  const spec = { interactive: false, cluster: exec.provideClusterInfo ? info : undefined }
  return JSON.stringify({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec })
}

/** Runs a kubeconfig's credential plugin. What it prints on standard output is secret, and is never quoted. */
export async function runExecPlugin(
  context: Context,
  exec: ExecEntry,
  ca?: Buffer,
): Promise<z.output<typeof replySchema>['status']> {
  const failed = (why: string): Problem =>
    new Problem(503, 'credential-plugin', `The credential plugin ${exec.command} of "${context.name}" ${why}`.trim())
  const env = {
    ...process.env,
    ...Object.fromEntries(exec.env?.map(({ name, value }) => [name, value]) ?? []),
    KUBERNETES_EXEC_INFO: execInfo(context, exec, ca),
  }
  const running = promisify(execFile)(exec.command, exec.args ?? [], { env, timeout: DEADLINE_MS })
  running.child.stdin?.end()
  const { stdout } = await running.catch((error: { code?: string | number; killed?: boolean; stderr?: string }) => {
    if (error.code === 'ENOENT') throw failed(`is not installed. ${exec.installHint ?? 'Install it, or mend PATH.'}`)
    if (error.killed) throw failed(`gave no answer in ${DEADLINE_MS / 1000} s. Run it in a terminal to sign in.`)
    throw failed(`failed (${error.code}). ${error.stderr?.trim().slice(-500) ?? ''}`)
  })
  try {
    return replySchema.parse(JSON.parse(stdout)).status
  } catch {
    throw failed('printed no ExecCredential with a token or a certificate.')
  }
}
