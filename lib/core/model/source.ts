import { kindOf } from './kinds'
import type { KubeObject, Secret } from './objects'
import { Problem } from './problem'

/** A value on an object in the cluster that a build takes as input, such as an Application's inline values. */
export interface Setting {
  object: KubeObject
  path: string
}

/** A file or folder in Git. Without a `ref` it is on the default branch. */
export interface Location {
  url: string
  ref?: string
  path: string
}

export interface ChartRef {
  url: string
  name: string
  version: string
}

export type ValuesLayer =
  | { type: 'file'; file: Location; optional?: boolean }
  /** `always` means that values belong there even if it holds none yet. */
  | { type: 'map' | 'text'; at: Setting; always?: boolean }
  | { type: 'parameter'; at: Setting; key: string; flag: 'set' | 'set-string' | 'set-literal' }
  | { type: 'file-parameter'; file: Location; key: string }

/** One run of one tool. It is made from a `folder`, a `chart`, or the chart inside a Helm `release` record. */
export interface Build {
  folder?: Location
  chart?: ChartRef
  release?: Secret
  /** Absent where the folder's files decide. */
  tool?: 'helm' | 'kustomize' | 'directory'
  /** The layers are in rising order. */
  helm?: { name: string; namespace: string; layers: ValuesLayer[]; skipSchema?: boolean; postRenderers?: Setting[] }
  directory?: { recurse?: boolean; include?: string; exclude?: string }
  /** What the reconciler adds to the folder's kustomization. */
  overrides?: Setting
  /** Maps of `${name}` substitutions, in rising order. */
  variables?: Setting[]
}

/** What an object is built from. It may hold Secrets, so it never leaves the server. */
export interface Source {
  /** Also the code of the warning on a live write. */
  reconciler: 'argo-cd' | 'flux' | 'helm'
  /** "Argo CD application shop". */
  name: string
  /** The Application, Kustomization or HelmRelease; for a plain release, its record. */
  holder: KubeObject
  /** Where objects that name no namespace go. */
  namespace: string
  builds: Build[]
  /** The reconciler's own list of its objects, by `objectKey`. Absent where only a render can tell. */
  inventory?: string[]
  /** It deletes what leaves the source. */
  prunes: boolean
  /** It replaces objects whole, so a field that the source lacks does not last either. */
  replaces?: boolean
  /** Why it cannot be rendered. */
  obstacle?: Refusal
}

export interface Refusal {
  code: string
  message: string
}

/** A JSON Pointer whose drift the reconciler overlooks. Unless `respected`, its next sync still overwrites it. */
export interface IgnoredField {
  path: string
  respected: boolean
}

/** Where reconcilers are installed. Only a cluster's administrators can put a holder there. */
export const ARGO_NAMESPACES = ['argocd', 'openshift-gitops', 'argo-cd']
export const RECONCILER_NAMESPACES = [...ARGO_NAMESPACES, 'flux-system']

export function refusal(code: string, message: string): Problem {
  return new Problem(409, code, message)
}

export function inventoryKey(group = '', kind: string, namespace = '', name: string): string {
  return [group, kind, namespace, name].join('/')
}

export function objectKey(object: KubeObject, defaultNamespace = ''): string {
  const { namespace, name } = object.metadata
  return inventoryKey(kindOf(object).group, object.kind, namespace || defaultNamespace, name)
}

export function isWithin(path: string, parent: string): boolean {
  return path === parent || path.startsWith(`${parent}/`)
}
