import { z } from 'zod'
import { HIDDEN } from '@/lib/core/model/redact'
import { containerFields } from './container-edits'

/** The settings of the `configure` intent that make a new release of a workload. */
export const releaseFields = {
  ...containerFields,
  container: z.string().trim().toLowerCase().max(63).optional().describe('Needed where a pod has several.'),
  revision: z.int('A revision is a whole number.').min(1).optional().describe('Roll back to this revision.'),
}

export type ReleaseSettings = z.infer<z.ZodObject<typeof releaseFields>>

export const RELEASE_KEYS = Object.keys(releaseFields) as (keyof ReleaseSettings)[]

export function hideEnv<Settings extends ReleaseSettings>(settings: Settings): Settings {
  if (!settings.env) return settings
  const hidden = Object.entries(settings.env).map(([name, value]) => [name, value === null ? null : HIDDEN])
  return { ...settings, env: Object.fromEntries(hidden) }
}
