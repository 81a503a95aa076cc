import type { Wish } from '@/lib/core/features/scaling/owner-rules'
import {
  CLEAR_STOPPED_COUNTS,
  followCount,
  readStoppedCounts,
  saveStoppedCounts,
} from '@/lib/core/features/scaling/stopped-counts'
import { findIn } from '@/lib/core/model/chain'
import { findCondition, nameOf } from '@/lib/core/model/objects'
import type { Owner } from '@/lib/core/model/owner'
import { joinRedirects } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { operatorFailure } from './resource'
import { towerExposure } from './tower-exposure'
import { type Tower, TOWER, towerWorkload } from './tower-resource'

const TASK_REPLICAS = '/spec/tower_task_replicas'

/** The CRD has no schema, and the role reads the count as text or as a number. */
function taskCount(tower: Tower): number {
  return Number.parseInt(String(tower.spec?.tower_task_replicas ?? 1), 10) || 0
}

function wantedCount(tower: Tower, wish: Wish): number {
  if (typeof wish === 'number') return wish
  if (wish === 'stop') return 0
  return wish === 'inherit' ? 1 : taskCount(tower) || readStoppedCounts(tower)?.replicas || 1
}

export const tower: Owner = {
  app: {
    kind: TOWER,
    leading: ['web', 'task'],
    nameComponent: (workloadName, appName) => workloadName.replace(`${appName}-`, '').replace(/^tower-/, ''),
    describe(app) {
      if (findCondition(app, 'Failure')?.status === 'True') return { failure: operatorFailure(app).message }
      return { phase: findCondition(app, 'Running')?.reason === 'Running' ? 'Reconciling' : undefined }
    },
  },

  scale({ chain, component, wish }) {
    const resource = findIn(chain, TOWER)
    if (!resource) return undefined
    const whole = wish === 'stop' || wish === 'start'
    if (component !== 'task' && !whole) {
      const fixed = component === 'all' ? 'web' : component
      throw new Problem(
        409,
        'fixed-count',
        `The ${fixed} count of ${nameOf(resource)} is fixed at 1 by its operator. Only task can be scaled.`,
      )
    }
    const [now, replicas] = [taskCount(resource), wantedCount(resource, wish)]
    const edits = {
      [TASK_REPLICAS]: wish === 'inherit' ? undefined : String(replicas),
      ...(!whole && followCount(resource, replicas || now)),
      ...(wish === 'stop' && saveStoppedCounts({ replicas: now })),
      ...(wish === 'start' && CLEAR_STOPPED_COUNTS),
    }
    return joinRedirects({
      steps: replicas === now && wish !== 'inherit' ? [] : [{ verb: 'patch', object: resource, edits }],
      expect: [
        { type: 'rollout', object: towerWorkload(resource, 'task'), replicas, blocked: [operatorFailure(resource)] },
      ],
      effects: wish === 'stop' ? ['Only the task pods stop: the operator keeps one of everything else running.'] : [],
    })
  },

  count({ chain, component }) {
    const resource = findIn(chain, TOWER)
    return resource && component === 'task' ? { count: taskCount(resource) } : undefined
  },

  ...towerExposure,
}
