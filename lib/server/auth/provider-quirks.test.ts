import { expect, test } from 'vitest'
import { authorizationParameters, takesBasicSecret } from './provider-quirks'

const server = (issuer, ...more) => ({
  issuer,
  scopes_supported: ['openid', 'email', ...more],
  token_endpoint_auth_methods_supported: ['client_secret_post', 'client_secret_basic'],
})
const GOOGLE = server('https://accounts.google.com')
const ENTRA = server('https://login.microsoftonline.com/tenant/v2.0', 'offline_access')
const STANDARD = server('https://id.example.com', 'groups', 'offline_access')

test.each([
  [GOOGLE, undefined, true, { scope: 'openid email', access_type: 'offline', prompt: 'select_account consent' }],
  [GOOGLE, 'email offline_access', false, { scope: 'openid email', access_type: 'offline', prompt: 'consent' }],
  [GOOGLE, 'email', false, { scope: 'openid email' }],
  [ENTRA, undefined, true, { scope: 'openid email offline_access', prompt: 'login' }],
  [ENTRA, undefined, false, { scope: 'openid email offline_access' }],
  [STANDARD, undefined, true, { scope: 'openid email groups offline_access', prompt: 'login consent' }],
  [STANDARD, 'email, offline_access ', false, { scope: 'openid email offline_access' }],
])('$issuer is asked in its own way (%#)', (metadata, named, afresh, expected) => {
  expect(authorizationParameters(metadata, named, afresh)).toEqual(expected)
})

test('Google and Entra ID get the secret in the body', () => {
  expect([GOOGLE, ENTRA, STANDARD].map(takesBasicSecret)).toEqual([false, false, true])
})
