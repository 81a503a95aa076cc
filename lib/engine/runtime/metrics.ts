import { Counter, Gauge, Registry } from 'prom-client'
import { singleton } from './singleton'

/** Served at /metrics. Make each metric inside `singleton`, and put no user's or object's name in a label. */
export const registry = singleton('metrics', () => new Registry())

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
