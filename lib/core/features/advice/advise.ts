import { dequal } from 'dequal'
import { effectiveMetrics } from '@/lib/core/features/autoscaling/defaults'
import { metricLabel, metricName } from '@/lib/core/features/autoscaling/metrics'
import { compact, type Metric } from '@/lib/core/features/autoscaling/spec'
import { pods, span } from '@/lib/core/features/autoscaling/words'
import type { Sized } from '@/lib/core/features/usage/measured'
import { DAY, HOUR, sumValues, type Values } from '@/lib/core/features/usage/usage'
import { refOf } from '@/lib/core/model/objects'
import { notice, type Warning } from '@/lib/core/model/plan'
import { capitalised, counted, listed } from '@/lib/core/model/words'
import type { Advice, Option, Outcome } from './advice'
import { findQuietHours } from './quiet-hours'
import { HEADROOM, isSpec, type Policy, type Recording, type Work } from './replay'
import { CHOICES, fewestPods, listCandidates, type Replayed, replayWhole, search } from './search'
import { sharesLoad, type Situation } from './situation'
import { formatAmounts, type History, podCores, podCost, requested, sizeMemory, wasKilled } from './sizes'

const LEAST_HISTORY = 2 * DAY
/** Throttled in this share of its periods, or using this share of its limit, for this share of the time. */
const CAPPED = { periods: 0.25, limit: 0.95, time: 0.01 }
const LEAST_SAVING = 0.05

function describeLength(seconds: number): string {
  return seconds < LEAST_HISTORY - HOUR ? span(seconds) : counted(Math.round(seconds / DAY), 'day')
}

/** The metrics of today's autoscaler, unless it follows only the pods' CPU, which can be replayed. */
function listUnreplayable({ autoscaler, measured }: Situation): Metric[] {
  if (!autoscaler?.spec) return []
  const metrics = effectiveMetrics(autoscaler.spec)
  const [first] = metrics
  const isWhole =
    first?.type === 'Resource' || (first?.type === 'ContainerResource' && measured.containers.length === 1)
  const isKnown = autoscaler.spec.metrics || !autoscaler.keeper
  const hasRequests = podCores(measured.containers) < Infinity
  return metrics.length === 1 && isWhole && metricName(first) === 'cpu' && isKnown && hasRequests ? [] : metrics
}

function findCapped({ measured }: Situation, history: History, isSummed: boolean): string[] {
  const isOften = (values: Values, level: number): boolean => {
    const known = values.filter((value) => value !== null)
    return known.filter((value) => value >= level).length > CAPPED.time * known.length
  }
  return measured.containers
    .filter(({ name, limits }) => {
      const ofLimit = (history.cpu[name] ?? []).map((cores, index) => {
        const count = isSummed ? history.pods[index] : 1
        return cores === null || !count || !limits.cpu ? null : cores / count / limits.cpu
      })
      const throttled = history.throttled[name]
      return throttled ? isOften(throttled, CAPPED.periods) : isOften(ofLimit, CAPPED.limit)
    })
    .map(({ name }) => name)
}

function findRefusal(situation: Situation, history: History, known: number): Warning | undefined {
  if (known < LEAST_HISTORY - HOUR) {
    const had = known > 0 ? `only ${describeLength(known)} of` : 'no'
    return notice('too-little-history', `Prometheus has ${had} history of this app in that range. Advice needs 2 days.`)
  }
  const capped = findCapped(situation, history, sharesLoad(situation))
  if (capped.length > 0) {
    const message = `${listed(capped)} was throttled at its CPU limit, so the history does not show the true load. Raise the limit, and ask again in a few days.`
    return notice('throttled', `Container ${message}`)
  }
  if (situation.replicas === 0) return notice('stopped', 'The app has no pods now. Ask again once it runs.')
  if (situation.autoscaler?.unknown) {
    return notice(
      'unknown-autoscaler',
      'You may not list autoscalers, so what a new request would do to the count is unknown.',
    )
  }
  return undefined
}

function toOutcome({ policy, containers, earlier, later }: Replayed, situation: Situation, known: number): Outcome {
  const replicaHours = earlier.replicaHours + later.replicaHours
  const meanPods = known > 0 ? (replicaHours * HOUR) / known : situation.replicas
  const all = containers.map(({ name, requests, limits }) => ({
    name,
    resources: {
      requests: formatAmounts(requests),
      ...((limits.cpu || limits.memory) && { limits: formatAmounts(limits) }),
    },
  }))
  const rounded = (hours: number): number => Number(hours.toFixed(2))
  return {
    spec: isSpec(policy) ? compact(policy) : situation.autoscaler?.spec,
    replicas: typeof policy === 'number' ? policy : undefined,
    resources: all[0]?.resources ?? { requests: {} },
    containers: all,
    replicaHours: rounded(replicaHours),
    overloadedSeconds: earlier.overloaded[0] + later.overloaded[0],
    cores: meanPods * requested(containers, 'cpu'),
    memoryBytes: meanPods * requested(containers, 'memory'),
    cost: meanPods * podCost(containers),
    later: { replicaHours: rounded(later.replicaHours), overloadedSeconds: later.overloaded[0] },
  }
}

function listIntents({ measured, autoscaler }: Situation, current: Replayed, chosen: Replayed): Advice['intents'] {
  const resized = chosen.containers.flatMap(({ name, requests, limits }, index) => {
    const before = current.containers[index]!
    const moved = (['cpu', 'memory'] as const).filter((one) => requests[one] !== before.requests[one])
    // A limit that equals its request would follow it down, unless it is named.
    const settings = moved.flatMap((one) => {
      const namesLimit = limits[one] !== before.limits[one] || limits[one] === before.requests[one]
      return [
        [one, formatAmounts(requests)[one]],
        [`${one}Limit`, namesLimit ? formatAmounts(limits)[one] : undefined],
      ]
    })
    const container = chosen.containers.length > 1 ? name : undefined
    const intent = {
      type: 'configure',
      target: refOf(measured.workload),
      settings: { container, ...Object.fromEntries(settings) },
    }
    return moved.length > 0 ? intent : []
  })
  const isNew = isSpec(chosen.policy) && !dequal(compact(chosen.policy), compact(current.policy))
  return compact([
    ...resized,
    ...(isNew ? [{ type: 'autoscale', target: autoscaler?.target, spec: chosen.policy }] : []),
  ])
}

/** "38% fewer pod-hours, never overloaded in the last 7 days." */
function describeOutcome(outcome: Outcome, current: Outcome, laterSeconds: number): string {
  const change = (key: 'replicaHours' | 'cores' | 'memoryBytes', less: string, what: string): string[] => {
    const percent = Math.round(100 * (outcome[key] / current[key] - 1))
    if (!Number.isFinite(percent)) return outcome[key] > 0 ? [`a first request for ${what}`] : []
    return percent === 0 ? [] : [`${Math.abs(percent)}% ${percent < 0 ? less : 'more'} ${what}`]
  }
  const changes = [
    ...change('replicaHours', 'fewer', 'pod-hours'),
    ...change('cores', 'less', 'CPU'),
    ...change('memoryBytes', 'less', 'memory'),
  ]
  const { overloadedSeconds } = outcome.later
  const overload = overloadedSeconds > 0 ? `overloaded for ${span(overloadedSeconds)}` : 'never overloaded'
  return `${capitalised(listed(changes) || 'the same cost')}; ${overload} in the last ${describeLength(laterSeconds)}.`
}

function listCaveats(situation: Situation, history: History, known: number): Warning[] {
  const { measured, fixedSizes, unread } = situation
  const killed = measured.containers.map(({ name }) => name).filter((name) => wasKilled(situation, history, name))
  const followed = listUnreplayable(situation).map(metricLabel)
  const caveats: [unknown, string, string][] = [
    [known < 6 * DAY, 'short-history', `This rests on ${describeLength(known)}, so it has not seen a whole week.`],
    [killed.length, 'oom-killed', `Container ${listed(killed)} ran out of memory, so its memory is not lowered.`],
    [
      followed.length,
      'not-replayable',
      `Its autoscaler follows ${listed(followed)}, which cannot be replayed here. Its policy, its CPU and any request that it follows stay as they are.`,
    ],
    [Object.keys(fixedSizes).length, 'fixed-size', `Requests stay as they are. ${Object.values(fixedSizes)[0]}`],
    [
      podCores(measured.containers) === Infinity,
      'no-requests',
      'A container requests no CPU, so today counts as never overloaded.',
    ],
    [unread.length, 'unread-limits', `You may not read ${listed(unread)}, so the advice is not checked against that.`],
  ]
  return caveats.filter(([applies]) => applies).map(([, code, message]) => notice(code, message))
}

function offerSchedule(
  situation: Situation,
  history: History,
  { load }: Recording,
  timeZone: string,
): Advice['schedule'] {
  const { autoscaler, replicas: count, budgetFloor, measured } = situation
  const quiet = sharesLoad(situation) ? findQuietHours(load, history.start, history.step, timeZone) : undefined
  if (!quiet) return undefined
  const replicas = Math.max(budgetFloor, Math.ceil((quiet.cores * HEADROOM[2]) / podCores(measured.containers)))
  if (replicas >= fewestPods(autoscaler?.spec ?? count)) return undefined
  const sentence = `The load follows the clock: ${quiet.words} (${timeZone}), ${pods(replicas)} of today's size would have carried it.`
  return { timeZone, sleep: quiet.sleep, wake: quiet.wake, replicas, sentence }
}

/** The history from its first reading on. */
function trim(history: History): History {
  const first = Math.max(
    0,
    sumValues(Object.values(history.cpu), { count: history.pods.length }).findIndex((cores) => cores !== null),
  )
  const cpu = Object.fromEntries(Object.entries(history.cpu).map(([name, values]) => [name, values.slice(first)]))
  return { ...history, start: history.start + first * history.step, cpu, pods: history.pods.slice(first) }
}

function isUnderRequested(before: Sized[], after: Sized[]): boolean {
  return after.some(
    ({ requests }, index) =>
      (requests.memory ?? 0) > (before[index]!.requests.memory ?? 0) || (requests.cpu && !before[index]!.requests.cpu),
  )
}

export function* advise(situation: Situation, whole: History, timeZone: string): Work<Omit<Advice, 'source'>> {
  const { measured, autoscaler, replicas, startupSeconds } = situation
  const history = trim(whole)
  const { step } = history
  const summed = sumValues(Object.values(history.cpu), { count: history.pods.length })
  // Where each pod has its own work, all must be as large as the busiest.
  const load = sharesLoad(situation) ? summed : summed.map((cores) => cores && cores * replicas)
  const readings = [...load.keys()].filter((index) => load[index] !== null)
  const known = readings.length * step
  const recording = { load, step, startupSeconds, split: readings[Math.floor(readings.length / 2)] ?? 0 }
  const followed = listUnreplayable(situation)
  const policy: Policy = followed.length > 0 ? history.pods : (autoscaler?.spec ?? replicas)
  const today = yield* replayWhole({ policy, containers: measured.containers }, recording)
  const current = toOutcome(today, situation, known)
  const { component, components } = measured
  const nothing = {
    current,
    proposed: current,
    intents: [],
    options: [],
    component,
    components,
    historySeconds: known,
    startupSeconds,
  }
  const refusal = findRefusal(situation, history, known)
  if (refusal) return { ...nothing, warnings: [refusal] }

  const followsMemory = followed.some((metric) => metricName(metric) === 'memory')
  const sized = followsMemory ? measured.containers : sizeMemory(situation, history)
  const candidates = listCandidates(situation, history, recording, policy, sized)
  const chosen = yield* search(candidates, today, recording)
  const options = CHOICES.flatMap((name, level): Option[] => {
    const found = chosen[level]
    if (!found) return []
    const outcome = toOutcome(found, situation, known)
    const holds = outcome.later.overloadedSeconds <= current.later.overloadedSeconds
    const sentence = describeOutcome(outcome, current, known / 2)
    return [{ name, sentence, holds, ...outcome, intents: listIntents(situation, today, found) }]
  })
  const isWorthwhile = ({ name, cost, overloadedSeconds, intents }: Option): boolean =>
    intents.length > 0 &&
    (cost <= current.cost * (1 - LEAST_SAVING) ||
      current.overloadedSeconds - overloadedSeconds > known / 100 ||
      isUnderRequested(today.containers, chosen[CHOICES.indexOf(name)]!.containers))
  const best = (['balanced', 'safe', 'lean'] as const)
    .flatMap((name) => options.filter((option) => option.name === name))
    .find((option) => option.holds && isWorthwhile(option))
  const warnings = listCaveats(situation, history, known)
  const schedule = offerSchedule(situation, history, recording, timeZone)
  if (!best) {
    const why =
      candidates.length === 0
        ? notice('no-room', "The namespace's quota has no room for pods of the size that this app needs.")
        : options.some(isWorthwhile)
          ? notice(
              'load-changed',
              'What suits the earlier half of the history would have been overloaded for longer in the later half, so no change is advised.',
            )
          : notice('well-sized', 'Nothing that was tried is clearly better than what it has.')
    return { ...nothing, options, schedule, warnings: [why, ...warnings] }
  }
  const { name: recommended, sentence: _, holds: __, intents, ...proposed } = best
  return { ...nothing, proposed, intents, recommended, options, schedule, warnings }
}
