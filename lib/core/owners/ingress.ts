import { INGRESS, isKind, ROUTE } from '@/lib/core/kube/kinds'
import { findIn } from './chain'
import type { Owner } from './owner'

/** OpenShift generates a Route for each rule of an Ingress, and reverts edits to it. */
export const ingress: Owner = {
  generatedFrom: ({ chain }) => (isKind(chain[0].ref, ROUTE) ? findIn(chain, INGRESS) : undefined),
}
