import { findIn } from '@/lib/core/model/chain'
import { INGRESS, ROUTE } from '@/lib/core/model/entry-kinds'
import { isKind } from '@/lib/core/model/kinds'
import type { Owner } from '@/lib/core/model/owner'

/** OpenShift generates a Route for each rule of an Ingress, and reverts edits to it. */
export const ingress: Owner = {
  generatedFrom: ({ chain }) => (isKind(chain[0].ref, ROUTE) ? findIn(chain, INGRESS) : undefined),
}
