import { Counter } from 'prom-client'
import { registry } from '@/lib/engine/runtime/metrics'
import { singleton } from '@/lib/engine/runtime/singleton'

const changes = singleton(
  'metrics.changes',
  () =>
    new Counter({
      name: 'trimtab_change_states_total',
      help: 'Changes that entered each state.',
      labelNames: ['type', 'state'],
      registers: [registry],
    }),
)

export function countChange(type: string, state: string): void {
  changes.inc({ type, state })
}
