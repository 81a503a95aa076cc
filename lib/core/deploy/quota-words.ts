import { formatQuantity } from '@/lib/core/kube/quantity'
import type { QuotaRow } from './quota-rows'

export function amountOf(resource: string, amount: number): string {
  return formatQuantity(amount, /(memory|storage|hugepages-\w+)$/.test(resource) ? 'bytes' : 'count')
}

/** The nudge keeps 0.1 + 0.2 within 0.3. */
export function isOver({ used, hard, after = used }: QuotaRow): boolean {
  return after > used && after > hard + 1e-9
}
