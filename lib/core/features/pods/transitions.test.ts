import { expect, test } from 'vitest'
import { LOG_LINES, TransitionHistory } from './transitions'

const pod = (name, status): any => ({ uid: name, namespace: 'shop', name, status, ready: 0, restarts: 0 })

function historyOf(...lives: any[][]) {
  const history = new TransitionHistory('log', 0)
  for (const life of lives) life.forEach((row, index) => history.add(life[index - 1], row, index))
  history.publish()
  return history
}

test('a filter that is typed later finds the past, and follows a pod to its deletion', () => {
  const history = historyOf(
    [pod('a', 'Pending'), pod('a', 'Running'), pod('a', 'Terminating'), undefined],
    [pod('b', 'Pending')],
  )
  const { rows } = history.read({ text: 'running' })
  expect(rows.map(({ pod, deleted }) => (deleted ? 'deleted' : pod.status))).toEqual([
    'Running',
    'Terminating',
    'deleted',
  ])
  expect(history.read({}).rows).toHaveLength(5)
})

test('a filter’s lines outlast any number of others', () => {
  const history = historyOf([pod('mine', 'Running')])
  const before = history.read({ text: 'mine' })
  for (let index = 0; index < 5000; index++) history.add(undefined, pod(`other-${index}`, 'Running'), 1)
  history.publish()
  expect(history.read({ text: 'mine' })).toBe(before)
  expect(history.read({}).rows).toHaveLength(LOG_LINES)
})
