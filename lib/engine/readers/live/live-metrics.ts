import { Counter, Gauge } from 'prom-client'
import { registry } from '@/lib/engine/runtime/metrics'
import { singleton } from '@/lib/engine/runtime/singleton'

export const liveMetrics = singleton('metrics.live', () => {
  const registers = [registry]
  const labelNames = ['kind']
  return {
    watches: new Gauge({ name: 'trimtab_watches', help: 'Open upstream watches.', labelNames, registers }),
    lists: new Counter({ name: 'trimtab_watch_lists_total', help: 'Full lists begun.', labelNames, registers }),
    failures: new Counter({ name: 'trimtab_watch_failures_total', help: 'Watches that broke.', labelNames, registers }),
    streams: new Gauge({ name: 'trimtab_streams', help: 'Open streams to browsers and scripts.', registers }),
  }
})
