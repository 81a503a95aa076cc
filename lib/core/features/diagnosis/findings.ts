import type { Happening } from '@/lib/core/features/events/happening'
import { logPath } from '@/lib/core/features/logs/log-sources'
import { type Facts, type Gap, ifReadable } from '@/lib/core/model/facts'
import { compareText } from '@/lib/core/model/words'
import type { Finding, RunRef, Symptom } from './finding'
import type { PodScene } from './start-causes'

export interface Sighting {
  symptom: Symptom
  component?: string
  pod?: string
}

const NAMED_PODS = 5
const LOG_LINES = 6
/** Each log is a call to a kubelet every few seconds. */
const LOGS_READ = 3
const MAX_CHARACTERS = 700

const NO_LOG: Partial<Record<Gap, string>> = { forbidden: 'You may not read its log.' }

function shortened(text: string): string {
  return text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS)}…` : text
}

function lastLines(facts: Facts, namespace: string, { pod, container, previous }: RunRef): Finding['log'] {
  const query = new URLSearchParams({ container, previous: `${previous}`, tailLines: `${LOG_LINES}` })
  const found = facts.path<string>(`${logPath(namespace, pod)}?${query}&limitBytes=65536`)
  const [value, gap] = [ifReadable(found), found.gap]
  if (gap) return { lines: [], note: NO_LOG[gap] ?? 'Its node did not return the log.' }
  const lines = String(value).split(/\r?\n/).filter(Boolean).map(shortened)
  return { lines, note: lines.length === 0 ? 'It logged nothing.' : undefined }
}

function toFinding(key: string, group: Sighting[]): Finding {
  const symptoms = group.map(({ symptom }) => symptom)
  const starts = symptoms.flatMap(({ since }) => since ?? [])
  const [first] = symptoms as [Symptom]
  const pods = [...new Set(group.flatMap(({ pod }) => pod ?? []))]
  return {
    ...first,
    key,
    evidence: first.evidence.flatMap((line) => (line ? shortened(line) : [])),
    since: starts.length > 0 ? Math.min(...starts) : undefined,
    endedAt: first.endedAt && Math.max(...symptoms.map(({ endedAt = 0 }) => endedAt)),
    components: [...new Set(group.flatMap(({ component }) => component ?? []))],
    pods: pods.slice(0, NAMED_PODS),
    podCount: pods.length,
  }
}

/** One finding for each cause, whatever the number of pods: present trouble first, then in a steady order. */
export function groupFindings(facts: Facts, namespace: string, sightings: Sighting[]): Finding[] {
  const groups = new Map<string, Sighting[]>()
  const isOver = ({ symptom }: Sighting): number => Number(symptom.endedAt !== undefined)
  for (const sighting of sightings.toSorted((a, b) => isOver(a) - isOver(b) || compareText(a.pod ?? '', b.pod ?? ''))) {
    const { cause, headline, run, variant } = sighting.symptom
    // A crash loop's pods are each at another point of it, which the headline's tense follows.
    const key = run ? [cause, sighting.component, run.container, variant].join() : headline
    const group = groups.get(key) ?? []
    group.push(sighting)
    groups.set(key, group)
  }
  return [...groups]
    .sort(([a, [first]], [b, [second]]) => isOver(first!) - isOver(second!) || compareText(a, b))
    .map(([key, group], index) => {
      const finding = toFinding(key, group)
      const wanted = finding.run && finding.cause === 'crash-loop' && index < LOGS_READ
      return wanted ? { ...finding, log: lastLines(facts, namespace, finding.run!) } : finding
    })
}

export function warningIndex(events: Happening[]): PodScene['warningsOf'] {
  const index = new Map<string, Happening[]>()
  for (const event of events.filter(({ warning }) => warning)) {
    const key = `${event.kind}/${event.name}`
    index.set(key, [...(index.get(key) ?? []), event])
  }
  return (kind, name) => index.get(`${kind}/${name}`) ?? []
}
