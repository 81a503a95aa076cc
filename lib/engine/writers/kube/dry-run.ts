import { changedFields } from '@/lib/core/model/fields'
import { notKept } from '@/lib/core/model/kept'
import { type KubeObject, nameOf } from '@/lib/core/model/objects'
import { notice, type Warning, type WriteStep } from '@/lib/core/model/plan'
import { dotted } from '@/lib/core/model/pointer'
import { isProblem, Problem } from '@/lib/core/model/problem'
import { HIDDEN, secretsIn } from '@/lib/core/model/redact'
import type { Caller } from '@/lib/engine/caller'
import { httpStatusOf } from '@/lib/engine/readers/kube/request'
import { sendStep, type Sent } from './send-step'

/** The server quotes values in its refusals. */
function withoutSecrets(text: string, step: WriteStep): string {
  const secrets = secretsIn(step.object.kind, [...changedFields(step), { path: '', after: step.object }])
  return secrets.reduce((clean, secret) => clean.replaceAll(JSON.stringify(secret), `"${HIDDEN}"`), text)
}

/** Permission was checked beforehand, so a 403 here is admission's: a quota, Pod Security or a policy. */
export function explainRefusal(error: unknown, step: WriteStep): unknown {
  const status = httpStatusOf(error)
  if (!isProblem(error) || !status || status === 401 || error.status === 503) return error
  const message = `The cluster refused to ${step.verb} ${nameOf(step.object)}: ${withoutSecrets(error.message, step)}`
  const byRbac = status === 403 && / cannot \w+ resource /.test(error.message)
  return status === 403 && !byRbac
    ? new Problem(422, 'refused', message)
    : new Problem(error.status, error.code, message)
}

/** Old servers answer even an unguarded dry run with a conflict, if the status is being written just then. */
async function sendDry(caller: Caller, step: WriteStep, retries = 3): Promise<Sent> {
  return sendStep(caller, step, 'dry').catch((error: unknown) => {
    if (httpStatusOf(error) !== 409 || step.verb !== 'patch' || retries === 0) throw explainRefusal(error, step)
    return sendDry(caller, step, retries - 1)
  })
}

/** Has the API server try a step, and checks that its reply holds what was sent. */
export async function dryRun(caller: Caller, step: WriteStep): Promise<Warning[]> {
  const { reply, warnings } = await sendDry(caller, step)
  const differences = step.verb === 'delete' ? [] : notKept(changedFields(step), reply)
  const dropped = differences.find((difference) => difference.dropped)
  const name = nameOf(step.object)
  if (dropped) {
    const message = `This cluster does not support ${dotted(dropped.path)} on ${name}: its API server drops that field.`
    throw new Problem(422, 'unsupported-field', `${message} A newer version may have it.`)
  }
  return [
    ...differences.map(({ path }) =>
      notice('server-adjusts', `The cluster will store another value in ${dotted(path)} of ${name}.`),
    ),
    ...warnings.map((text) => notice('server-warning', `The API server warns: ${withoutSecrets(text, step)}`)),
  ]
}

/** Tries an object that a controller would make later, such as a Deployment's pod. */
export async function tryOut(caller: Caller, object: KubeObject): Promise<Warning[]> {
  const step = { verb: 'create', object } as const
  try {
    await sendStep(caller, step, 'dry')
    return []
  } catch (error) {
    const refusal = explainRefusal(error, step)
    if (!isProblem(refusal) || refusal.status === 503 || refusal.status === 401) throw refusal
    const kind = object.kind.toLowerCase()
    if (refusal.status === 403)
      return [notice(`${kind}-untried`, `You may not create a ${kind} yourself, so none was tried.`)]
    return [notice(`${kind}-refused`, `A trial ${kind} was refused. ${refusal.message.replace(/^.*?: /, '')}`)]
  }
}
