import { dequal } from 'dequal'
import { z } from 'zod'
import type { LogSource } from '@/lib/core/features/logs/log-sources'
import { LOG_LIMITS, type LogMessage, type LogStatus } from '@/lib/core/features/logs/log-wire'
import { POD } from '@/lib/core/model/kinds'
import { Problem, type ProblemData, toProblemData } from '@/lib/core/model/problem'
import { nameSchema, namespaceSchema, type Target, targetSchema } from '@/lib/core/model/target'
import type { Caller } from '@/lib/engine/caller'
import { can } from '@/lib/engine/readers/kube/access'
import { Subscription } from '@/lib/engine/readers/live/subscription'
import { MergedLog } from '@/lib/engine/readers/logs/merged-log'
import { singleton } from '@/lib/engine/runtime/singleton'
import { flagSchema, operation } from '@/lib/server/api/operation'
import { engine } from '@/lib/server/engine'
import { eventStream, formatEvent, type Producer } from './event-stream'

const SEND_EVERY_MS = 200

interface Choice {
  target: Target
  container?: string
  previous?: boolean
  resumeAt?: number
}

const viewers = singleton('log-viewers', () => new Set<{ key: string }>())

/** The API server checks only as a log is opened, and would go on sending after access has been revoked. */
async function checkAccess(caller: Caller, { kind, namespace, name }: Target): Promise<void> {
  const pod = /^pods?$/i.test(kind) ? name : undefined
  if (await can(caller, { verb: 'get', kind: POD, subresource: 'log', namespace, name: pod })) return
  throw new Problem(403, 'forbidden', `You may not read logs in ${namespace}: that needs "get" on pods/log.`)
}

function produce(
  caller: Caller,
  { target, container, previous = false, resumeAt }: Choice,
  wake: () => void,
  end: () => void,
): Producer {
  const viewer = { key: caller.key }
  const reading = { caller, namespace: target.namespace, previous, resumeAt }
  const log = new MergedLog(reading, container)
  const sources = new Subscription(
    async (latest) => engine().grant(latest, { type: 'view', name: 'logSources', target }),
    wake,
  )
  const ticker = setInterval(wake, SEND_EVERY_MS).unref()
  let refusal: ProblemData | undefined
  let sent: LogStatus | undefined
  const event = (message: LogMessage): string => formatEvent('message', JSON.stringify(message))
  viewers.add(viewer)
  return {
    check(latest) {
      reading.caller = latest
      void sources.check(latest)
      checkAccess(latest, target).catch((error: unknown) => {
        refusal = toProblemData(error)
        log.close()
      })
    },
    take(beat) {
      const { value, error = refusal } = sources.read() ?? {}
      if (error) {
        setImmediate(end)
        // The last words of a pod that has gone are still the caller's to read.
        return event({ batches: error.status === 404 ? log.take() : [], error })
      }
      const now = value ? log.follow(value as LogSource[]) : sent
      const [status, batches] = [dequal(now, sent) ? undefined : now, log.take()]
      sent = now
      return beat || status || batches.length > 0 ? event({ status, batches }) : ''
    },
    close() {
      viewers.delete(viewer)
      clearInterval(ticker)
      sources.close()
      log.close()
    },
  }
}

export const getLogs = operation({
  method: 'GET',
  path: '/api/logs',
  summary: 'The log viewer’s own stream. It is not public, and may change in any release.',
  query: {
    namespace: namespaceSchema,
    kind: targetSchema.shape.kind,
    name: nameSchema,
    container: z.optional(nameSchema),
    previous: flagSchema,
    resumeAt: z.coerce.number().optional(),
  },
  reply: 'text/event-stream',
  async handle({ request, caller, query: { namespace, kind, name, container, previous, resumeAt } }) {
    const target = { namespace, kind, name }
    await checkAccess(caller, target)
    if ([...viewers].filter(({ key }) => key === caller.key).length >= LOG_LIMITS.viewers) {
      const message = `The limit is ${LOG_LIMITS.viewers} open logs for each person. Close one.`
      throw new Problem(429, 'too-many-streams', message)
    }
    return eventStream(request, caller, (wake, end) =>
      produce(caller, { target, container, previous, resumeAt }, wake, end),
    )
  },
})
