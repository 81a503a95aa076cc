import fc from 'fast-check'
import { expect, test } from 'vitest'
import { identityFrom } from './identity'
import { wayBack } from './way-back'

const USUAL = { oidcUsernameClaim: 'sub', oidcGroupsClaim: 'groups', oidcPrefix: 'oidc:' }

test.each([
  [{ sub: 'dev', groups: ['b', 'a', 'b'] }, {}, 'oidc:dev', ['oidc:a', 'oidc:b']],
  [{ sub: 42, groups: 'one, group' }, {}, 'oidc:42', ['oidc:one, group']],
  [{ sub: 'dev', groups: ['', null, {}, 'a\nb', 'spaced '] }, {}, 'oidc:dev', []],
  [{ sub: 'system:admin', groups: ['system:masters'] }, {}, 'oidc:system:admin', ['oidc:system:masters']],
  [{ sub: 'dev', groups: ['system:masters', ' system:masters', 'a'] }, { oidcPrefix: '' }, 'dev', ['a']],
  [{ sub: 'dev', realm: { roles: ['a'] } }, { oidcGroupsClaim: 'realm.roles' }, 'oidc:dev', ['oidc:a']],
  [
    { sub: 'dev', 'https://example.com/g': ['a'] },
    { oidcGroupsClaim: 'https://example.com/g' },
    'oidc:dev',
    ['oidc:a'],
  ],
  [{ sub: 'dev', groups: ['a', 'b'] }, { oidcAllowedGroups: ['oidc:b'] }, 'oidc:dev', ['oidc:b']],
  [{ email: 'dev@example.com' }, { oidcUsernameClaim: 'email' }, 'oidc:dev@example.com', []],
])('names %j with %j', (claims, naming, user, groups) => {
  expect(identityFrom(claims, { ...USUAL, ...naming })).toEqual({ user, groups })
})

test.each([
  [{}, {}, /no "sub" claim\. Check --oidc-username-claim/],
  [{ sub: '' }, {}, /cannot be a user's name/],
  [{ sub: ' ' }, { oidcPrefix: '' }, /cannot be a user's name/],
  [{ sub: 'system:admin' }, { oidcPrefix: '' }, /cannot be a user's name/],
  [{ sub: ':admin' }, { oidcPrefix: 'system' }, /cannot be a user's name/],
  [{ email: 'dev@example.com', email_verified: false }, { oidcUsernameClaim: 'email' }, /has not verified/],
])('refuses %j with %j', (claims, naming, message) => {
  expect(() => identityFrom(claims, { ...USUAL, ...naming })).toThrow(message)
})

test('the way back after signing in keeps a view, and never leaves the site', () => {
  expect(wayBack('/pods?namespace=a&filter=b%20c')).toBe('/pods?namespace=a&filter=b%20c')
  const piece = fc.constantFrom(
    '/',
    '\\',
    '.',
    '..',
    '\t',
    '@',
    ':',
    '%2f',
    'https:',
    'blob:',
    'example.com',
    'http://trimtab.invalid',
  )
  fc.assert(
    fc.property(
      fc.array(piece),
      (pieces) => URL.parse(wayBack(pieces.join('')), 'https://own.test')?.origin === 'https://own.test',
    ),
    { seed: 5, numRuns: 5000 },
  )
})
