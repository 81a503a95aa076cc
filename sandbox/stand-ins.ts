import { join } from 'node:path'
import { startFaults } from './faults/faults'
import { startGitOps } from './gitops/gitops'
import { startKubelet } from './kubelet/kubelet'
import { startProvisioner } from './kubelet/provisioner'
import { startMetrics } from './metrics/metrics'
import { startLoadBalancer } from './network/load-balancer'
import { startRouter } from './network/router'
import { startArgoRollouts } from './operators/argo-rollouts'
import { startFlagger } from './operators/flagger'
import { startAwxOperator } from './operators/awx'
import { startKeda } from './operators/keda'
import { startMailerOperator } from './operators/mailer'
import { startNooBaaOperator } from './operators/noobaa'
import { startStorageClusterOperator } from './operators/storage-cluster'
import { startTowerOperator } from './operators/tower'
import type { World } from './world'

/** Starts everything that plays a part which would need containers. */
export async function startStandIns(world: World, folder: string): Promise<void> {
  const [runs] = await Promise.all([startKubelet(world), startProvisioner(world), startRouter(world)])
  await startMetrics(world, runs)
  startFaults(world, runs)
  startLoadBalancer(world)
  startAwxOperator(world)
  startTowerOperator(world)
  startNooBaaOperator(world)
  startStorageClusterOperator(world)
  startKeda(world)
  startGitOps(world, join(folder, 'checkouts'))
  startMailerOperator(world)
  startArgoRollouts(world)
  startFlagger(world)
}
