import type { QuotaLine } from '@/lib/core/features/scaling/quota'
import { formatQuantity } from '@/lib/core/model/quantity'

export function formatAmount(resource: string, amount: number): string {
  return formatQuantity(amount, /(memory|storage|hugepages-\w+)$/.test(resource) ? 'bytes' : 'count')
}

/** The nudge keeps 0.1 + 0.2 within 0.3. */
export function isOver({ used, hard, after = used }: QuotaRow): boolean {
  return after > used && after > hard + 1e-9
}

export interface QuotaRow extends QuotaLine {
  /** What will be used once the change is made. */
  after?: number
}
