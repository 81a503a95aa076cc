import { expect, it } from 'vitest'
import { offersFor, parseCommand } from './typed-command'

const app = (name, ...parts): any => ({
  apiVersion: 'v',
  kind: 'K',
  namespace: 'n',
  name,
  components: parts.map((part) => ({ name: part })),
})
const apps = [app('old-awx', 'web'), app('awx-operator', 'awx-operator'), app('awx', 'web', 'task')]

it.for([
  ['scale awx web 3', ['Scale awx web to 3', 'Scale old-awx web to 3']],
  ['  Scale  n/AWX Task to 0 ', ['Scale awx task to 0']],
  ['scale awx 2', ['Scale awx to 2', 'Scale awx-operator to 2', 'Scale old-awx to 2']],
  ['scale awx task', ['Scale awx task to …']],
  ['stop awx web', []],
  ['restart awx', ['Restart awx', 'Restart awx-operator', 'Restart old-awx']],
] as const)('"%s" offers %j', ([typed, labels]) => {
  expect(offersFor(parseCommand(typed)!, apps).map(({ label }) => label)).toEqual(labels)
})

it('a name is no command', () => expect(parseCommand('starter')).toBeUndefined())
