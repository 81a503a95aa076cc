import { startKubelet } from './kubelet/kubelet'
import { startProvisioner } from './kubelet/provisioner'
import { startAwxOperator } from './operators/awx'
import type { World } from './world'

/** Starts everything that plays a part which would need containers. */
export async function startStandIns(world: World): Promise<void> {
  await Promise.all([startKubelet(world), startProvisioner(world)])
  startAwxOperator(world)
}
