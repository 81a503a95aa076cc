import { APP_PROJECT, APPLICATION, GIT_REPOSITORY, HELM_RELEASE, KUSTOMIZATION } from '@/sandbox/kube/types'
import { anything, crd } from './schema'

export const GITOPS_CRDS = [
  // Argo CD's Application has no status subresource, and a sync is asked for beside its spec.
  crd(APPLICATION, { plural: 'applications', spec: anything, plain: { operation: anything } }),
  crd(APP_PROJECT, { plural: 'appprojects', spec: anything }),
  crd(GIT_REPOSITORY, { plural: 'gitrepositories', spec: anything }),
  crd(KUSTOMIZATION, { plural: 'kustomizations', spec: anything }),
  crd(HELM_RELEASE, { plural: 'helmreleases', spec: anything }),
]
