import { setTimeout as sleep } from 'node:timers/promises'
import type { Service } from '@/lib/core/model/objects'
import { ignoring } from '@/sandbox/kube/api'
import { keyOf, Mirror } from '@/sandbox/kube/mirror'
import { workQueue } from '@/sandbox/kube/queue'
import { SERVICE } from '@/sandbox/kube/types'
import { isFrozen, paced, type World } from '@/sandbox/world'
import { loadBalancerIp } from './addresses'

/** Gives each LoadBalancer Service a new address after a moment, and takes it back when the type changes. */
export function startLoadBalancer(world: World): void {
  const services = new Mirror<Service>(world, SERVICE)
  let serial = 0
  const enqueue = workQueue(world.signal, async (key) => {
    if (services.get(key)?.spec?.type === 'LoadBalancer') await sleep(paced(world, 2500))
    const service = services.get(key)
    if (!service || !needsWork(service)) return
    const ingress = service.spec?.type === 'LoadBalancer' ? [address(service, serial++)] : null
    await world.api.setStatus(service, { loadBalancer: { ingress } }).catch(ignoring(404))
  })
  services.onChange((service) => service && needsWork(service) && enqueue(keyOf(service)))
}

function needsWork(service: Service): boolean {
  const hasAddress = Boolean(service.status?.loadBalancer?.ingress?.length)
  return !isFrozen(service) && hasAddress !== (service.spec?.type === 'LoadBalancer')
}

/** Clouds hand out either. NooBaa gets names, because its S3 clients need them. */
function address({ metadata }: Service, serial: number): object {
  return metadata.labels?.app === 'noobaa'
    ? { hostname: `${metadata.name}-${serial}.lb.example.com` }
    : { ip: loadBalancerIp(serial) }
}
