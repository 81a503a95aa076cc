import type { ServerResponse } from 'node:http'
import { pipeline } from 'node:stream/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { ApiError } from '@/sandbox/kube/api'
import { keyOf } from '@/sandbox/kube/mirror'
import { type Line, linesOf, type LoggedRun } from './log-lines'
import type { PodRun, Runs } from './pod-run'
import type { ContainerStatus } from './pod-status'

const FOLLOW_EVERY_MS = 200

/** Answers `/containerLogs/NAMESPACE/POD/CONTAINER`, to which the API server forwards `pods/log`. */
export async function serveLogs(runs: Runs, url: URL, response: ServerResponse): Promise<void> {
  const [, route, namespace, name, container] = url.pathname.split('/')
  if (route !== 'containerLogs')
    throw new ApiError(400, 'The sandbox runs no containers, so it serves only logs, and a pretend shell by WebSocket.')
  const run = [...runs.values()].find(({ pod }) => keyOf(pod) === `${namespace}/${name}`)
  const status = run?.state.containers.find(({ spec }) => spec.name === container)?.status
  if (!run || !status) throw new ApiError(404, `pod "${name}" does not exist`)

  const query = url.searchParams
  const previous = query.get('previous') === 'true'
  const id = previous ? status.lastState?.terminated?.containerID : status.containerID
  if (!id) {
    const subject = `container "${container}" in pod "${name}"`
    const reason = status.state?.waiting?.reason
    throw new ApiError(
      400,
      previous ? `previous terminated ${subject} not found` : `${subject} is waiting to start: ${reason}`,
    )
  }
  const look = (): LoggedRun | undefined =>
    runs.has(run.pod.metadata.uid!) && !response.destroyed ? loggedRun(run, status, id) : undefined
  response.writeHead(200, { 'content-type': 'text/plain' }).flushHeaders()
  await pipeline(limited(batches(look, query), Number(query.get('limitBytes') ?? Infinity)), response)
}

function loggedRun(run: PodRun, status: ContainerStatus, id: string): LoggedRun | undefined {
  const base = { id, image: status.image }
  const running = status.containerID === id && status.state?.running
  if (running) {
    const floods = run.state.containers.find(({ role }) => role === 'main')?.status === status
    return { ...base, startedAt: Date.parse(running.startedAt!), floodSince: floods ? run.floodSince : undefined }
  }
  const ended = [status.state?.terminated, status.lastState?.terminated].find((one) => one?.containerID === id)
  if (!ended) return undefined
  const end = { at: Date.parse(ended.finishedAt!), exitCode: ended.exitCode }
  return { ...base, startedAt: Date.parse(ended.startedAt!), end }
}

async function* batches(look: () => LoggedRun | undefined, query: URLSearchParams): AsyncGenerator<string> {
  const stamped = query.get('timestamps') === 'true'
  const print = ({ at, text }: Line): string => `${stamped ? `${nanoseconds(at)} ` : ''}${text}\n`
  const sinceSeconds = Number(query.get('sinceSeconds') ?? Infinity)
  let from = query.has('sinceTime') ? Date.parse(query.get('sinceTime')!) - 0.1 : Date.now() - sinceSeconds * 1000
  let tail = Number(query.get('tailLines') ?? Infinity)
  for (let run = look(), first = true; run; run = look(), first = false) {
    const to = run.end ? Infinity : Date.now()
    // An end is recorded to the second, so its last words may be dated before what a follower has already read.
    const lines = linesOf(run, run.end && !first ? Math.min(from, run.end.at + 1) : from, to)
    yield lines
      .slice(Math.max(0, lines.length - tail))
      .map(print)
      .join('')
    if (run.end || query.get('follow') !== 'true') return
    ;[from, tail] = [Math.max(from, to), Infinity]
    await sleep(FOLLOW_EVERY_MS)
  }
}

async function* limited(texts: AsyncIterable<string>, bytes: number): AsyncGenerator<Buffer> {
  for await (const text of texts) {
    const chunk = Buffer.from(text).subarray(0, bytes)
    if (chunk.length > 0) yield chunk
    if ((bytes -= chunk.length) <= 0) return
  }
}

function nanoseconds(at: number): string {
  return new Date(at).toISOString().replace('Z', `${String(Math.round((at % 1) * 1e6)).padStart(6, '0')}Z`)
}
