// Manifests of the workloads that are not in the group apps.
import { CANARY, DEPLOYMENT, deployment, manifest, ROLLOUT } from './cluster'

/** Two pods. A release pauses at half of them, and again before it ends. */
export function rollout(namespace: string, name: string, spec = {}) {
  const steps = [{ setWeight: 50 }, { pause: {} }, { setWeight: 100 }, { pause: {} }]
  return {
    ...deployment(namespace, name, { replicas: 2, spec: { strategy: { canary: { steps } }, ...spec } }),
    ...ROLLOUT,
  }
}

/** For the Deployment of the same name. */
export function canary(namespace: string, name: string, spec = {}) {
  const analysis = { interval: '1m', threshold: 1, iterations: 1 }
  return manifest(CANARY, namespace, name, {
    spec: { targetRef: { ...DEPLOYMENT, name }, service: { port: 8080 }, analysis, ...spec },
  })
}

/** It falls due only on 29 February, and a run is tried once. */
export function cronJob(namespace: string, name: string, spec = {}) {
  const { template } = deployment(namespace, name, { podSpec: { restartPolicy: 'Never' } }).spec
  return manifest({ apiVersion: 'batch/v1', kind: 'CronJob' }, namespace, name, {
    spec: { schedule: '30 2 29 2 *', jobTemplate: { spec: { backoffLimit: 0, template } }, ...spec },
  })
}
