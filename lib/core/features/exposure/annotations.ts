/** The annotations in which Trimtab keeps what a later change needs. They are a stored format. */
export const ANNOTATIONS = {
  /** On a Service or its owner: the settings that the next load balancer gets back, as JSON. */
  loadBalancer: 'trimtab.dev/load-balancer',
  /** On what a change made: the object that it was made from, as `Kind/name`. Lets a half-done change resume. */
  madeFrom: 'trimtab.dev/made-from',
  /** On an entry point of a kind that the app's operator cannot make: that operator's resource, as `Kind/name`. */
  standsInFor: 'trimtab.dev/stands-in-for',
  /** On a Route or an HTTPRoute, which have no field for them: what an Ingress gets back. */
  tlsSecret: 'trimtab.dev/tls-secret',
  ingressClass: 'trimtab.dev/ingress-class',
} as const

export function kindAndName(object: { kind: string; metadata: { name: string } }): string {
  return `${object.kind}/${object.metadata.name}`
}
