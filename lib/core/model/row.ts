import type { KubeObject } from './objects'
import type { Labels } from './selector'
import { compareText } from './words'

/** The least that a shared watch keeps of an object. */
export interface Row {
  uid: string
  namespace: string
  name: string
  /** For selectors on the server; never sent to a page. */
  labels?: Labels
}

export function toRow({ metadata: { uid = '', namespace = '', name, labels } }: KubeObject): Row {
  return { uid, namespace, name, labels }
}

export function compareRows(a: Row, b: Row): number {
  return compareText(a.namespace, b.namespace) || compareText(a.name, b.name) || compareText(a.uid, b.uid)
}
