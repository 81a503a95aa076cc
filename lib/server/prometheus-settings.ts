import type { PrometheusSettings } from '@/lib/engine/advisor'
import { config } from '@/lib/engine/runtime/config'
import { settings } from '@/lib/engine/runtime/settings'

/** The sandbox's Services lead nowhere, so none is tried there. */
export function prometheusSettings(): PrometheusSettings {
  const { sandbox, sandboxPrometheusUrl: url } = settings()
  return { entries: sandbox && url ? [{ url, synthetic: true }] : config().prometheus, discover: !sandbox }
}
