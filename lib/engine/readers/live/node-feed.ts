import type { NodeRow } from '@/lib/core/features/pods/node-row'
import type { TopicValues } from '@/lib/core/live/topics'
import { NODE } from '@/lib/core/model/kinds'
import { compareRows } from '@/lib/core/model/row'
import type { Caller } from '@/lib/engine/caller'
import { can } from '@/lib/engine/readers/kube/access'
import type { Grant } from './feed'
import { chooseWatcher } from './scope'
import { Source } from './source'

/** Nodes only explain pods, so their watch has no say in whether a page is live. */
const LIVE = { live: true, since: 0 }

export async function grantNodes(caller: Caller): Promise<Grant<TopicValues['nodes']>> {
  const watcher = (await can(caller, { verb: 'list', kind: NODE })) && (await chooseWatcher(caller, NODE))
  return {
    key: watcher ? watcher.key : '',
    open(wake) {
      let value: TopicValues['nodes'] | undefined
      const changed = (): void => ((value = undefined), wake())
      const row = (before?: NodeRow, after?: NodeRow): unknown => before !== after && changed()
      const source = watcher ? new Source<NodeRow>(watcher, { kind: NODE }, { row, status: changed }) : undefined
      const unwell = (): NodeRow[] => source?.rows(({ trouble }) => trouble !== undefined) ?? []
      return {
        read: () => (source?.loading() ? undefined : (value ??= { rows: unwell().sort(compareRows) })),
        status: () => LIVE,
        close: () => source?.close(),
      }
    },
  }
}
