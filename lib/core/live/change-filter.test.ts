import { expect, test } from 'vitest'
import { changeMatcher } from './change-filter'

test.each([
  ['Service', 'shop', undefined, true],
  ['Service', 'other', undefined, false],
  ['Route', 'public', { to: { name: 'shop' } }, true],
  ['Route', 'shop', { to: { name: 'other' } }, false],
  ['StatefulSet', 'shop', undefined, false],
])(
  'a record that names %s %s as its app, with %j, is in the history of Deployment shop: %s',
  (kind, name, before, shown) => {
    const app = { kind, name }
    const change: any = {
      app,
      subject: app,
      intent: {},
      steps: [{ fields: before ? [{ path: '/spec', before }] : [] }],
    }
    expect(changeMatcher({ app: { kind: 'Deployment', name: 'shop' } })(change)).toBe(shown)
  },
)
