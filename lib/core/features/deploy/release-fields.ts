import { z } from 'zod'
import { HIDDEN } from '@/lib/core/model/redact'
import { attachmentFields } from './attachment-fields'
import { containerFields } from './container-edits'

/** The settings of the `configure` intent that make a new release of a workload. */
export const releaseFields = {
  ...containerFields,
  ...attachmentFields,
  container: z
    .string()
    .trim()
    .toLowerCase()
    .max(63)
    .optional()
    .describe('Needed where a pod has several, or for an init container.'),
  revision: z.int('A revision is a whole number.').min(1).optional().describe('Roll back to this revision.'),
}

export type ReleaseSettings = z.infer<z.ZodObject<typeof releaseFields>>

export const RELEASE_KEYS = Object.keys(releaseFields) as (keyof ReleaseSettings)[]

export function hideValues<Settings extends ReleaseSettings>(settings: Settings): Settings {
  const maps = (['env', 'secrets', 'secretKeys', 'files'] as const).flatMap((key) => {
    const hidden = Object.entries(settings[key] ?? {}).map(([name, value]) => [name, value === null ? null : HIDDEN])
    return settings[key] ? [[key, Object.fromEntries(hidden)]] : []
  })
  return { ...settings, ...Object.fromEntries(maps) }
}
