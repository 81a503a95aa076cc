import type { Pod } from '@/lib/core/model/objects'
import { Mirror } from '@/sandbox/kube/mirror'
import { POD } from '@/sandbox/kube/types'
import { serve } from '@/sandbox/serve'
import { isFrozen, type World } from '@/sandbox/world'
import { serveExec } from './exec-server'
import { serveLogs } from './log-server'
import { NODES, registerNodes } from './nodes'
import { PodRun, type Runs } from './pod-run'

export async function startKubelet(world: World): Promise<Runs> {
  const runs = new Map<string, PodRun>()
  let started = 0

  function forget(uid: string): void {
    runs.get(uid)?.abandon()
    runs.delete(uid)
  }

  function onPod(pod: Pod | undefined, before: Pod | undefined): void {
    if (before && before.metadata.uid !== pod?.metadata.uid) forget(before.metadata.uid!)
    if (!pod) return
    const uid = pod.metadata.uid!
    if (isFrozen(pod)) return forget(uid)
    if (!runs.has(uid)) runs.set(uid, new PodRun(world, pod, podIp(started++)))
    runs.get(uid)!.update(pod)
  }

  const port = await serve(
    world,
    (url, response) => serveLogs(runs, url, response),
    (...upgrade) => serveExec(runs, ...upgrade),
  )
  await registerNodes(world, port)
  // A watch for each node, so that pods elsewhere cost nothing.
  for (const node of NODES) new Mirror<Pod>(world, POD, { fieldSelector: `spec.nodeName=${node}` }).onChange(onPod)
  world.dials.onChange((namespace) => {
    for (const run of runs.values()) if (run.pod.metadata.namespace === namespace) run.wake()
  })
  world.signal.addEventListener('abort', () => [...runs.keys()].forEach(forget))
  return runs
}

function podIp(index: number): string {
  return `10.244.${Math.floor(index / 250) % 256}.${(index % 250) + 2}`
}
