import type { Autoscaler } from '@/lib/core/features/autoscaling/spec'
import type { Warning } from '@/lib/core/model/plan'
import { portable } from './checked'
import { providerWarnings } from './provider-limits'
import { toYaml } from './spec-text'
import { exportTerraform } from './terraform-export'
import { exportTfvars, moduleWarnings } from './tfvars-export'

export const FORMATS = ['yaml', 'terraform', 'tfvars'] as const

export type Format = (typeof FORMATS)[number]

/** The text opens with its warnings as comments, so that they travel with the file. */
export function exportAutoscaler(given: Autoscaler, format: Format): { text: string; warnings: Warning[] } {
  const autoscaler = portable(given)
  if (format === 'yaml') return { text: toYaml(autoscaler), warnings: [] }
  const warnings = [...providerWarnings(autoscaler.spec), ...(format === 'tfvars' ? moduleWarnings(autoscaler) : [])]
  const comments = warnings.map(({ message }) => `# Warning: ${message.replace(/[\s\p{Cc}]+/gu, ' ')}\n`).join('')
  const body = format === 'tfvars' ? exportTfvars(autoscaler) : exportTerraform(autoscaler)
  return { text: comments ? `${comments}\n${body}` : body, warnings }
}
