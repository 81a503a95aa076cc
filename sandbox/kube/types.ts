import { gte } from 'semver'
import type { Type } from './api'

export const POD: Type = { apiVersion: 'v1', kind: 'Pod' }
export const SERVICE: Type = { apiVersion: 'v1', kind: 'Service' }
export const SECRET: Type = { apiVersion: 'v1', kind: 'Secret' }
export const CONFIG_MAP: Type = { apiVersion: 'v1', kind: 'ConfigMap' }
export const NAMESPACE: Type = { apiVersion: 'v1', kind: 'Namespace' }
export const SERVICE_ACCOUNT: Type = { apiVersion: 'v1', kind: 'ServiceAccount' }
export const QUOTA: Type = { apiVersion: 'v1', kind: 'ResourceQuota' }
export const VOLUME_CLAIM: Type = { apiVersion: 'v1', kind: 'PersistentVolumeClaim' }
export const DEPLOYMENT: Type = { apiVersion: 'apps/v1', kind: 'Deployment' }
export const STATEFUL_SET: Type = { apiVersion: 'apps/v1', kind: 'StatefulSet' }
export const ROUTE: Type = { apiVersion: 'route.openshift.io/v1', kind: 'Route' }
export const HTTP_ROUTE: Type = { apiVersion: 'gateway.networking.k8s.io/v1', kind: 'HTTPRoute' }
export const GATEWAY: Type = { apiVersion: 'gateway.networking.k8s.io/v1', kind: 'Gateway' }
export const GRPC_ROUTE: Type = { ...GATEWAY, kind: 'GRPCRoute' }
export const TLS_ROUTE: Type = { ...GATEWAY, kind: 'TLSRoute' }
export const REFERENCE_GRANT: Type = { ...GATEWAY, kind: 'ReferenceGrant' }
export const BACKEND_TLS_POLICY: Type = { ...GATEWAY, kind: 'BackendTLSPolicy' }
export const GATEWAY_CLASS: Type = { ...GATEWAY, kind: 'GatewayClass' }
export const AWX: Type = { apiVersion: 'awx.ansible.com/v1beta1', kind: 'AWX' }
export const TOWER: Type = { apiVersion: 'tower.ansible.com/v1alpha1', kind: 'Tower' }
export const NOOBAA: Type = { apiVersion: 'noobaa.io/v1alpha1', kind: 'NooBaa' }
export const STORAGE_CLUSTER: Type = { apiVersion: 'ocs.openshift.io/v1', kind: 'StorageCluster' }
export const REPLICA_SET: Type = { apiVersion: 'apps/v1', kind: 'ReplicaSet' }
export const ROLLOUT: Type = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout' }
export const CANARY: Type = { apiVersion: 'flagger.app/v1beta1', kind: 'Canary' }
export const SCALED_OBJECT: Type = { apiVersion: 'keda.sh/v1alpha1', kind: 'ScaledObject' }
export const APPLICATION: Type = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' }
export const APP_PROJECT: Type = { ...APPLICATION, kind: 'AppProject' }
export const GIT_REPOSITORY: Type = { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'GitRepository' }
export const KUSTOMIZATION: Type = { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization' }
export const HELM_RELEASE: Type = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease' }

export function ingressType(version: string): Type {
  return { apiVersion: `networking.k8s.io/${gte(version, '1.19.0') ? 'v1' : 'v1beta1'}`, kind: 'Ingress' }
}

export function cronJobType(version: string): Type {
  return { apiVersion: `batch/${gte(version, '1.21.0') ? 'v1' : 'v1beta1'}`, kind: 'CronJob' }
}

export function hpaType(version: string): Type {
  return { apiVersion: `autoscaling/${gte(version, '1.23.0') ? 'v2' : 'v2beta2'}`, kind: 'HorizontalPodAutoscaler' }
}

/** An Ingress backend in the shape that this Kubernetes version takes. */
export function ingressBackend(version: string, name: string, number: number): object {
  return gte(version, '1.19.0') ? { service: { name, port: { number } } } : { serviceName: name, servicePort: number }
}
