import type { Manifest } from '@/sandbox/kube/api'
import { timestamp } from '@/sandbox/kube/events'
import type { World } from '@/sandbox/world'

export const NODES = ['node-a', 'node-b', 'node-c']

const NODE_CAPACITY = { cpu: '64', memory: '256Gi', pods: '1000', 'ephemeral-storage': '500Gi' }

/** From a documentation range, so that it leads nowhere. */
export function hostIpOf(node: string): string {
  return `192.0.2.${11 + NODES.indexOf(node)}`
}

/** Registers the nodes. The API server fetches logs from `port` on loopback. */
export async function registerNodes({ api, version }: World, port: number): Promise<void> {
  for (const name of NODES) {
    const node = await api.create(nodeManifest(name, version, port))
    // Admission taints a new node as not ready, and the controller that would lift that is off.
    await api.patch(node, { spec: { taints: null } })
  }
}

function nodeManifest(name: string, version: string, port: number): Manifest {
  const times = { lastHeartbeatTime: timestamp(), lastTransitionTime: timestamp() }
  const labels = {
    'kubernetes.io/hostname': name,
    'kubernetes.io/os': 'linux',
    'kubernetes.io/arch': 'amd64',
    'topology.kubernetes.io/zone': name.replace('node', 'zone'),
  }
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, labels },
    status: {
      capacity: NODE_CAPACITY,
      allocatable: NODE_CAPACITY,
      conditions: [{ type: 'Ready', status: 'True', reason: 'KubeletReady', message: 'A stand-in kubelet', ...times }],
      addresses: [
        { type: 'InternalIP', address: '127.0.0.1' },
        { type: 'ExternalIP', address: hostIpOf(name) },
      ],
      daemonEndpoints: { kubeletEndpoint: { Port: port } },
      nodeInfo: { kubeletVersion: `v${version}`, operatingSystem: 'linux', architecture: 'amd64' },
    },
  }
}
