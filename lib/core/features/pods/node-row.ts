import { parseTime } from '@/lib/core/model/duration'
import { findCondition, type Node } from '@/lib/core/model/objects'
import { type Row, toRow } from '@/lib/core/model/row'

export interface NodeTrouble {
  /** Follows "Node NAME is". */
  state: string
  /** It runs nothing, where pressure only slows or evicts. */
  down: boolean
  /** The cluster's own words. */
  message?: string
  since?: number
}

export interface NodeRow extends Row {
  trouble?: NodeTrouble
}

/** Worst first. */
const TROUBLES: [condition: string, status: string, state: string][] = [
  ['Ready', 'Unknown', 'not answering'],
  ['Ready', 'False', 'not ready'],
  ['NetworkUnavailable', 'True', 'without a network'],
  ['MemoryPressure', 'True', 'under memory pressure'],
  ['DiskPressure', 'True', 'under disk pressure'],
  ['PIDPressure', 'True', 'short of process IDs'],
]

export function nodeTrouble(node: Node): NodeTrouble | undefined {
  const [type, , state] = TROUBLES.find(([one, status]) => findCondition(node, one)?.status === status) ?? []
  if (!type || !state) return undefined
  const { message, lastTransitionTime } = findCondition(node, type)!
  return { state, down: !type.endsWith('Pressure'), message, since: parseTime(lastTransitionTime) }
}

export function nodeRow(node: Node): NodeRow {
  return { ...toRow(node), labels: undefined, trouble: nodeTrouble(node) }
}
