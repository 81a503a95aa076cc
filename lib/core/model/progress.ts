export const CHANGE_STATES = [
  'scheduled',
  'applying',
  'awaiting-merge',
  'converging',
  'done',
  'blocked',
  'reverted',
  'superseded',
  'failed',
  'interrupted',
  'cancelled',
] as const

export type ChangeState = (typeof CHANGE_STATES)[number]

interface Progress {
  state: ChangeState
  steps: { verb: string; state: string }[]
  undoable: boolean
}

export function isUnderWay({ state }: Pick<Progress, 'state'>): boolean {
  return state === 'applying' || state === 'converging'
}

export function hasWritten({ steps }: Pick<Progress, 'steps'>): boolean {
  return steps.some(({ verb, state }) => verb !== 'wait' && state !== 'pending')
}

/** A schedule finishes its own changes. */
export function canFinish({ state, schedule }: Pick<Progress, 'state'> & { schedule?: string }): boolean {
  return !schedule && (state === 'interrupted' || state === 'failed')
}

export function canUndo(change: Progress): boolean {
  return change.undoable && change.state !== 'applying' && change.state !== 'awaiting-merge' && hasWritten(change)
}

/** A blocked change has not ended: it is still followed, and may yet go through. */
export function hasEnded({ state }: Pick<Progress, 'state'>): boolean {
  return !isUnderWay({ state }) && state !== 'scheduled' && state !== 'awaiting-merge' && state !== 'blocked'
}
