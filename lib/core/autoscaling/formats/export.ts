import { stringify } from 'yaml'
import type { Autoscaler } from '@/lib/core/autoscaling/spec'
import type { Warning } from '@/lib/core/changes/plan'
import { portable } from './checked'
import { providerWarnings } from './provider-limits'
import { exportTerraform } from './terraform-export'
import { exportTfvars, moduleWarnings } from './tfvars-export'

export const FORMATS = ['yaml', 'terraform', 'tfvars'] as const

export type Format = (typeof FORMATS)[number]

/** kubectl reads YAML 1.1, where a bare `yes` or `on` is not text. */
export function toYaml(value: unknown): string {
  return stringify(value, { compat: 'yaml-1.1', lineWidth: 0, aliasDuplicateObjects: false, blockQuote: false })
}

/** The text opens with its warnings as comments, so that they travel with the file. */
export function exportAutoscaler(given: Autoscaler, format: Format): { text: string; warnings: Warning[] } {
  const autoscaler = portable(given)
  if (format === 'yaml') return { text: toYaml(autoscaler), warnings: [] }
  const warnings = [...providerWarnings(autoscaler.spec), ...(format === 'tfvars' ? moduleWarnings(autoscaler) : [])]
  const comments = warnings.map(({ message }) => `# Warning: ${message.replace(/[\s\p{Cc}]+/gu, ' ')}\n`).join('')
  const body = format === 'tfvars' ? exportTfvars(autoscaler) : exportTerraform(autoscaler)
  return { text: comments ? `${comments}\n${body}` : body, warnings }
}
