// Manifests and look-ups for the tests of exposure.
import { generateKeyPairSync } from 'node:crypto'
import { GATEWAY, manifest, ROUTE, SECRET } from './cluster'

export const INGRESS = { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress' }

export const KEY = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString()
export const CERTIFICATE = '-----BEGIN CERTIFICATE-----\nZXhhbXBsZQ==\n-----END CERTIFICATE-----\n'

/** Whether the key shows in `value`, as PEM or as a Secret would hold it. */
export function leaksKey(value: unknown) {
  return [KEY.split('\n')[1], btoa(KEY)].some((form) => JSON.stringify(value).includes(form))
}

export function tlsSecret(namespace: string, name: string) {
  const data = { 'tls.crt': btoa(CERTIFICATE), 'tls.key': btoa(KEY) }
  return manifest(SECRET, namespace, name, { type: 'kubernetes.io/tls', data })
}

/** Hosts are claimed across namespaces, so each test has its own. */
export function hostIn(namespace: string, name = 'shop') {
  return `${name}.${namespace}.example.com`
}

export function ingressPath(path = '/', pathType = 'Prefix', name = 'shop', port: object = { number: 80 }) {
  return { path, pathType, backend: { service: { name, port } } }
}

export function ingress(namespace: string, name: string, { metadata, spec, paths = [ingressPath()] }: any = {}) {
  const rules = [{ host: hostIn(namespace, name), http: { paths } }]
  return manifest(INGRESS, namespace, name, { metadata, spec: { rules, ...spec } })
}

export function route(namespace: string, name: string, { metadata, spec }: any = {}) {
  const base = { host: hostIn(namespace, name), to: { kind: 'Service', name: 'shop' }, port: { targetPort: 'http' } }
  return manifest(ROUTE, namespace, name, { metadata, spec: { ...base, ...spec } })
}

/** With an HTTP listener, and an HTTPS one that serves Secret `shop-tls`. */
export function gateway(namespace: string, name = 'edge') {
  const https = { name: 'https', protocol: 'HTTPS', port: 443, tls: { certificateRefs: [{ name: 'shop-tls' }] } }
  const listeners = [{ name: 'http', protocol: 'HTTP', port: 80 }, https]
  return manifest(GATEWAY, namespace, name, { spec: { gatewayClassName: 'sandbox', listeners } })
}

/** The codes of the warnings that need consent, sorted. */
export function consents({ warnings }: { warnings: { code: string; needsConsent: boolean }[] }) {
  return warnings.flatMap(({ code, needsConsent }) => (needsConsent ? code : [])).sort()
}

export function stepFunction({ steps }: { steps: { verb: string; object: { kind: string; name: string } }[] }) {
  return steps.map(({ verb, object }) => `${verb} ${object.kind} ${object.name}`)
}
