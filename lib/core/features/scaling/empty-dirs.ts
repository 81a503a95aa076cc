import { nameOf, type Workload } from '@/lib/core/model/objects'
import { notice, type Warning } from '@/lib/core/model/plan'
import { listed } from '@/lib/core/model/words'

const SCRATCH = /(^|[/._-])(tmp|temp|cache|run|sockets?|shm|scratch)([/._-]|$)/i

/** An emptyDir goes with its pod. Those in memory, at a scratch path, or that an init container fills, hold nothing to keep. */
export function warnOfEmptyDirs(workload: Workload): Warning[] {
  const { volumes = [], containers = [], initContainers = [] } = workload.spec?.template?.spec ?? {}
  const filled = initContainers.flatMap(({ volumeMounts = [] }) => volumeMounts).map(({ name }) => name)
  const matters = (name: string, path: string): boolean =>
    volumes.some((volume) => volume.name === name && volume.emptyDir && volume.emptyDir.medium !== 'Memory') &&
    // An init container may only set a data folder's permissions.
    (/data|db\b/i.test(path) || !filled.includes(name)) &&
    !SCRATCH.test(path)
  const paths = containers
    .flatMap(({ volumeMounts = [] }) => volumeMounts)
    .flatMap(({ name, mountPath, readOnly }) => (!readOnly && matters(name, mountPath) ? mountPath : []))
  if (paths.length === 0) return []
  const where = listed([...new Set(paths)])
  return [
    notice(
      'empty-dir',
      `${nameOf(workload)} keeps ${where} in an emptyDir. What a pod has there is lost when it goes, and undo does not bring it back.`,
    ),
  ]
}
