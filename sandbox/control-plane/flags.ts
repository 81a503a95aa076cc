import { join } from 'node:path'
import { lt } from 'semver'
import type { Program } from '@/sandbox/binaries/locate'

export interface Layout {
  version: string
  /** Holds the credentials and etcd's data. Every command line names it, which is how leftovers are told. */
  folder: string
  kubeconfig: string
  ports: { api: number; etcd: number; peer: number }
}

type Flags = Record<string, string | number | boolean | undefined>

export function flagsOf(program: Program, layout: Layout): string[] {
  return Object.entries(FLAGS[program](layout))
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `--${name}=${value}`)
}

const FLAGS: Record<Program, (layout: Layout) => Flags> = {
  etcd: ({ folder, ports }) => ({
    'data-dir': join(folder, 'etcd'),
    'listen-client-urls': loopback(ports.etcd),
    'advertise-client-urls': loopback(ports.etcd),
    'listen-peer-urls': loopback(ports.peer),
    'initial-advertise-peer-urls': loopback(ports.peer),
    'initial-cluster': `default=${loopback(ports.peer)}`,
    // Other users of this machine can reach loopback too.
    ...Object.fromEntries(
      ['', 'peer-'].flatMap((side) => [
        [`${side}cert-file`, join(folder, 'tls.crt')],
        [`${side}key-file`, join(folder, 'tls.key')],
        [`${side}trusted-ca-file`, join(folder, 'tls.crt')],
        [`${side}client-cert-auth`, true],
      ]),
    ),
    'unsafe-no-fsync': true,
    'quota-backend-bytes': 8 * 2 ** 30,
    // Without it, a watch that names no resourceVersion gets a 504.
    'experimental-watch-progress-notify-interval': '1s',
  }),

  'kube-apiserver': ({ folder, ports, version }) => ({
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'secure-port': ports.api,
    'insecure-port': lt(version, '1.20.0') ? 0 : undefined,
    'endpoint-reconciler-type': 'none',
    'etcd-servers': loopback(ports.etcd),
    'etcd-cafile': join(folder, 'tls.crt'),
    'etcd-certfile': join(folder, 'tls.crt'),
    'etcd-keyfile': join(folder, 'tls.key'),
    'tls-cert-file': join(folder, 'tls.crt'),
    'tls-private-key-file': join(folder, 'tls.key'),
    'kubelet-client-certificate': join(folder, 'tls.crt'),
    'kubelet-client-key': join(folder, 'tls.key'),
    'proxy-client-cert-file': join(folder, 'tls.crt'),
    'proxy-client-key-file': join(folder, 'tls.key'),
    'kubelet-preferred-address-types': 'InternalIP',
    'authorization-mode': 'RBAC',
    'token-auth-file': join(folder, 'tokens.csv'),
    'service-account-key-file': join(folder, 'accounts.key'),
    'service-account-signing-key-file': join(folder, 'accounts.key'),
    'service-account-issuer': 'https://kubernetes.default.svc',
    'service-cluster-ip-range': '10.96.0.0/16',
    'allow-privileged': true,
    profiling: false,
  }),

  'kube-controller-manager': (layout) => ({
    ...clientFlags(layout),
    'service-account-private-key-file': join(layout.folder, 'accounts.key'),
    'root-ca-file': join(layout.folder, 'tls.crt'),
    'flex-volume-plugin-dir': join(layout.folder, 'volume-plugins'),
    // The stand-in nodes send no heartbeats.
    controllers: '*,-nodelifecycle',
    'pvclaimbinder-sync-period': '2s',
    'horizontal-pod-autoscaler-sync-period': '2s',
    'horizontal-pod-autoscaler-cpu-initialization-period': '0s',
    'horizontal-pod-autoscaler-initial-readiness-delay': '0s',
  }),

  'kube-scheduler': clientFlags,
}

function clientFlags({ kubeconfig, version }: Layout): Flags {
  return {
    kubeconfig,
    'leader-elect': false,
    'secure-port': 0,
    port: lt(version, '1.20.0') ? 0 : undefined,
    'kube-api-qps': 200,
    'kube-api-burst': 400,
  }
}

export function loopback(port: number): string {
  return `https://127.0.0.1:${port}`
}
