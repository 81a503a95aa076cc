import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { DEPLOYMENT, NAMESPACE } from '@/sandbox/kube/types'
import { examplePasts } from '@/sandbox/prometheus/example-pasts'
import { startTestPrometheus } from '@/test/prometheus'
import { median, repeat, report, spread, timed } from './figures'
import type { Rig } from './rig'
import { startServer } from './server'

/** Advice on 14 days by the minute, from a real Prometheus, while someone else keeps asking. */
export async function measureAdvice({ kubeconfig, dir, api, runs }: Rig): Promise<void> {
  const prometheus = await startTestPrometheus()
  await prometheus.write(...examplePasts(Math.floor(Date.now() / 1000)))
  const config = join(dir, 'advice.yaml')
  writeFileSync(config, JSON.stringify({ prometheus: [{ url: prometheus.url }] }))
  const place = { namespace: 'shop', name: 'checkout' }
  const labels = { app: place.name }
  const containers = [{ name: place.name, image: 'app', resources: { requests: { cpu: '100m', memory: '128Mi' } } }]
  const spec = {
    replicas: 8,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers } },
  }
  await api.create({ ...NAMESPACE, metadata: { name: place.namespace } })
  await api.create({ ...DEPLOYMENT, metadata: place, spec })
  const server = await startServer(kubeconfig, undefined, ['--config', config])

  const others: number[] = []
  let advising = true
  await server.api('/healthz')
  const asking = (async () => {
    for (; advising; await sleep(20)) others.push(await timed(() => server.api('/healthz')))
  })()
  const times = await repeat(runs, () =>
    timed(async () => {
      const { body } = await server.api('/api/v1/advice', { target: { kind: 'Deployment', ...place } })
      if (!body.recommended) throw new Error(`Nothing was advised: ${JSON.stringify(body)}`)
    }),
  )
  advising = false
  await asking
  report('Advice on 14 days, with its queries', spread(times), { met: median(times) < 3000, is: '3 s' })
  report('  another request meanwhile', spread(others))
  await Promise.all([server.stop(), prometheus.stop()])
}
