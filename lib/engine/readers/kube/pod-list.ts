import { flag, listOf, mapOf, message, quantity, text, time, whole, word } from './protobuf'

const resources = message({ limits: [1, ...mapOf(quantity)], requests: [2, ...mapOf(quantity)] })
const probe = message({ initialDelaySeconds: [2, whole], periodSeconds: [4, whole], failureThreshold: [6, whole] })

const container = message({
  name: [1, text],
  image: [2, text],
  resources: [8, resources],
  readinessProbe: [11, probe],
  startupProbe: [22, probe],
  restartPolicy: [24, text],
})

const state = message({
  waiting: [1, message({ reason: [1, text], message: [2, text] })],
  running: [2, message({ startedAt: [1, time] })],
  terminated: [3, message({ exitCode: [1, whole], signal: [2, whole], reason: [3, text], finishedAt: [6, time] })],
})

const containerStatus = message({
  name: [1, text],
  state: [2, state],
  lastState: [3, state],
  ready: [4, flag],
  restartCount: [5, whole],
  started: [9, flag],
})

const condition = message({
  type: [1, text],
  status: [2, text],
  lastTransitionTime: [4, time],
  reason: [5, text],
  message: [6, text],
})

const metadata = message({
  name: [1, text],
  namespace: [3, word],
  uid: [5, text],
  creationTimestamp: [8, time],
  deletionTimestamp: [9, time],
  labels: [11, ...mapOf(word)],
  ownerReferences: [13, message({ kind: [1, text], name: [3, text], controller: [6, flag] }), 'list'],
})

const spec = message({
  containers: [2, container, 'list'],
  restartPolicy: [3, text],
  nodeName: [10, word],
  initContainers: [20, container, 'list'],
  resources: [40, resources],
})

const status = message({
  phase: [1, word],
  conditions: [2, condition, 'list'],
  message: [3, text],
  reason: [4, text],
  podIP: [6, text],
  containerStatuses: [8, containerStatus, 'list'],
  initContainerStatuses: [10, containerStatus, 'list'],
})

/** Pods, with only what decides their rows and names a restart. Most of a pod is neither, and costs more as JSON. */
export const POD_LIST = listOf(message({ metadata: [1, metadata], spec: [2, spec], status: [3, status] }))
