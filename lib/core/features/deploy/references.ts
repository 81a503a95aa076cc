import { type Facts, ifReadable, isUnknown } from '@/lib/core/model/facts'
import { CONFIG_MAP, type Kind, SECRET, VOLUME_CLAIM } from '@/lib/core/model/kinds'
import { type ConfigMap, nameOf, type Workload } from '@/lib/core/model/objects'
import { notice, type Warning } from '@/lib/core/model/plan'
import { listed } from '@/lib/core/model/words'

interface Use {
  kind: Kind
  name?: string
  how: string
  keys?: string[]
  optional?: boolean
}

/** A Secret, ConfigMap or claim that an app's pods need. It holds the names of keys, never a value. */
export interface Reference {
  kind: string
  name: string
  /** "variable TOKEN", "mounted at /data". */
  uses: string[]
  state: 'present' | 'missing' | 'unknown'
  /** The pods start without it. */
  optional: boolean
  /** Those that it has, and those that the pods name. */
  keys: string[]
  missingKeys: string[]
}

export function listUses(workload: Workload): Use[] {
  const {
    containers = [],
    initContainers = [],
    volumes = [],
    imagePullSecrets = [],
  } = workload.spec?.template?.spec ?? {}
  const all = [...initContainers, ...containers]
  const variables = all.flatMap(({ env = [], envFrom = [] }): Use[] => [
    ...env.flatMap(({ name, valueFrom: { secretKeyRef, configMapKeyRef } = {} }) => {
      const source = secretKeyRef ?? configMapKeyRef
      const kind = secretKeyRef ? SECRET : CONFIG_MAP
      return source ? { ...source, kind, keys: [source.key], how: `variable ${name}` } : []
    }),
    ...envFrom.map(({ secretRef, configMapRef }) => ({
      ...(secretRef ?? configMapRef),
      kind: secretRef ? SECRET : CONFIG_MAP,
      how: 'every key as a variable',
    })),
  ])
  const mounted = volumes.flatMap(({ name, secret, configMap, persistentVolumeClaim: claim, projected }): Use[] => {
    const mounts = all.flatMap(({ volumeMounts = [] }) => volumeMounts.filter((mount) => mount.name === name))
    const how =
      mounts.length > 0 ? `mounted at ${listed([...new Set(mounts.map(({ mountPath }) => mountPath))])}` : 'not mounted'
    const sources = [
      { secret: secret && { ...secret, name: secret.secretName }, configMap },
      ...(projected?.sources ?? []),
    ]
    return [
      { kind: VOLUME_CLAIM, name: claim?.claimName, how },
      ...sources.map((source) => {
        const { name: named, optional, items = [] } = source.secret ?? source.configMap ?? {}
        return {
          kind: source.secret ? SECRET : CONFIG_MAP,
          name: named,
          optional,
          how,
          keys: items.map(({ key }) => key),
        }
      }),
    ]
  })
  const pulls = imagePullSecrets.map(({ name }) => ({ kind: SECRET, name, how: 'pulls images' }))
  return [...variables, ...mounted, ...pulls].filter(({ name }) => name)
}

export function readReferences(facts: Facts, namespace: string, workloads: Workload[]): Reference[] {
  const all = workloads.flatMap(listUses)
  const id = ({ kind, name }: Use): string => `${kind.kind} ${name}`
  return [...new Map(all.map((use) => [id(use), use])).values()].map((use) => {
    const uses = all.filter((other) => id(other) === id(use))
    const needed = uses.filter(({ optional }) => !optional)
    const read = facts.get(use.kind, namespace, use.name!)
    const found: ConfigMap | undefined = ifReadable(read)
    const held = Object.keys({ ...found?.data, ...found?.binaryData })
    const named = (among: Use[]): string[] => [...new Set(among.flatMap(({ keys = [] }) => keys))]
    return {
      kind: use.kind.kind,
      name: use.name!,
      uses: [...new Set(uses.map(({ how }) => how))],
      state: found ? 'present' : isUnknown(read) ? 'unknown' : 'missing',
      optional: needed.length === 0,
      keys: [...new Set([...held, ...named(uses)])],
      missingKeys: found ? named(needed).filter((key) => !held.includes(key)) : [],
    }
  })
}

/** What the pods need and will not find. `written` names the objects that the same change writes. */
export function warnOfMissing(facts: Facts, workload: Workload, written: string[]): Warning[] {
  return readReferences(facts, workload.metadata.namespace ?? '', [workload]).flatMap((reference) => {
    const { state, optional, missingKeys, uses } = reference
    const fault =
      state === 'missing' && !optional
        ? 'does not exist'
        : missingKeys.length > 0 && `has no key ${listed(missingKeys, 'disjunction')}`
    if (!fault || written.includes(nameOf(reference))) return []
    return notice(
      'missing-reference',
      `${nameOf(reference)} (${listed(uses)}) ${fault}, so new pods of ${nameOf(workload)} may not start.`,
    )
  })
}
