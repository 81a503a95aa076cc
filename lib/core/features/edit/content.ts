import { dequal } from 'dequal'
import { editsTo } from '@/lib/core/features/deploy/revisions'
import { diffValues } from '@/lib/core/features/sources/field-changes'
import { isKind, kindOf, SECRET } from '@/lib/core/model/kinds'
import type { KubeObject } from '@/lib/core/model/objects'
import type { Edits } from '@/lib/core/model/plan'
import { isRecord, pointerKeys, valueAt, withValues } from '@/lib/core/model/pointer'
import { HIDDEN } from '@/lib/core/model/redact'

// The part of an object that people write, and how two versions of it differ.

/** Annotations that programs keep for themselves. */
const NOTES =
  /^(trimtab\.dev\/|(deployment\.kubernetes\.io|rollout\.argoproj\.io)\/(revision|workload-generation)|autoscaling\.alpha\.|deprecated\.daemonset\.|kubectl\.kubernetes\.io\/last-applied-configuration$)/

/** Without status, what the server assigns, and programs' notes. Secret values are still there. */
export function writtenContent({ apiVersion, kind, metadata, status, ...rest }: KubeObject): KubeObject {
  const { name, namespace, labels, annotations } = metadata
  const own = Object.entries(annotations ?? {}).filter(([key]) => !NOTES.test(key))
  const marks = { ...(labels && { labels }), ...(own.length > 0 && { annotations: Object.fromEntries(own) }) }
  return { apiVersion, kind, metadata: { name, namespace, ...marks }, ...rest }
}

/** What the editor shows: a Secret has only its keys, and a Route no private key. */
export function shownContent(object: KubeObject): KubeObject {
  const content = writtenContent(object)
  const data = isKind(object, SECRET) && valueAt(content, '/data')
  if (data) return withValues(content, { '/data': Object.fromEntries(Object.keys(data).map((key) => [key, HIDDEN])) })
  return valueAt(content, '/spec/tls/key') ? withValues(content, { '/spec/tls/key': HIDDEN }) : content
}

/** These are edited key by key, even when the whole map comes or goes. */
const MAPS = [
  '/metadata/labels',
  '/metadata/annotations',
  '/data',
  '/binaryData',
  '/spec/template/metadata/annotations',
]

/** The smallest edits between two contents. Null is absence, and 0.5 CPU is 500m. */
export function contentEdits(before: KubeObject, after: KubeObject): Edits {
  const maps = MAPS.filter((path) => [before, after].some((one) => isRecord(valueAt(one, path))))
  const filled = (one: KubeObject): KubeObject =>
    withValues(one, Object.fromEntries(maps.map((path) => [path, valueAt(one, path) ?? {}])))
  const edits = Object.entries(editsTo(filled(before), filled(after), ''))
  return Object.fromEntries(
    edits.filter(([path, value]) => diffValues(valueAt(before, path), value, pointerKeys(path)).length > 0),
  )
}

const ANY = Symbol('whatever the cluster chose')

/** What the API server fills in, by the field's name. */
const DEFAULTS: Record<string, unknown[]> = {
  clusterIP: [ANY],
  clusterIPs: [ANY],
  concurrencyPolicy: ['Allow'],
  defaultMode: [0o644],
  dnsPolicy: ['ClusterFirst'],
  externalTrafficPolicy: ['Cluster'],
  failedJobsHistoryLimit: [1],
  failureThreshold: [3],
  imagePullPolicy: ['IfNotPresent'],
  internalTrafficPolicy: ['Cluster'],
  ipFamilies: [ANY],
  ipFamilyPolicy: ['SingleStack'],
  periodSeconds: [10],
  persistentVolumeClaimRetentionPolicy: [{ whenDeleted: 'Retain', whenScaled: 'Retain' }],
  podManagementPolicy: ['OrderedReady'],
  progressDeadlineSeconds: [600],
  protocol: ['TCP'],
  replicas: [ANY],
  resources: [{}],
  restartPolicy: ['Always'],
  revisionHistoryLimit: [10],
  schedulerName: ['default-scheduler'],
  scheme: ['HTTP'],
  securityContext: [{}],
  sessionAffinity: ['None'],
  strategy: [{ type: 'RollingUpdate', rollingUpdate: { maxSurge: '25%', maxUnavailable: '25%' } }],
  successfulJobsHistoryLimit: [3],
  successThreshold: [1],
  terminationGracePeriodSeconds: [30],
  terminationMessagePath: ['/dev/termination-log'],
  terminationMessagePolicy: ['File'],
  timeoutSeconds: [1],
  type: ['ClusterIP', 'Opaque'],
  updateStrategy: [{ type: 'RollingUpdate', rollingUpdate: { partition: 0 } }],
}

/** A manifest leaves out what the server fills in, and does not mean to remove it. */
export function withoutDefaultRemovals(object: KubeObject, edits: Edits): Edits {
  if (!['', 'apps', 'batch'].includes(kindOf(object).group)) return edits
  const isDefault = (path: string): boolean => {
    const key = pointerKeys(path).at(-1)!
    if (/^\/(data|binaryData)\/|\/(labels|annotations|matchLabels|nodeSelector|selector)\/[^/]+$/.test(path))
      return false
    return (
      Object.hasOwn(DEFAULTS, key) && DEFAULTS[key]!.some((one) => one === ANY || dequal(one, valueAt(object, path)))
    )
  }
  return Object.fromEntries(Object.entries(edits).filter(([path, value]) => value !== undefined || !isDefault(path)))
}
