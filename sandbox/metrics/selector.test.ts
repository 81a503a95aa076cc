import { expect, test } from 'vitest'
import { matchesSelector } from './selector'

test.each([
  ['', true],
  ['app=web', true],
  ['app==web,example.com/tier=front', true],
  ['app=web,example.com/tier=back', false],
  ['app!=web', false],
  ['other!=web', true],
  ['app in (db, web),example.com/tier', true],
  ['app notin (db,web)', false],
  ['app notin (db)', true],
  ['!app', false],
  ['!other', true],
  ['other', false],
])('%j gives %s', (selector, expected) => {
  expect(matchesSelector(selector, { app: 'web', 'example.com/tier': 'front' })).toBe(expected)
})
