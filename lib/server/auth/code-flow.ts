import * as client from 'openid-client'
import { Problem } from '@/lib/core/model/problem'
import { log } from '@/lib/engine/runtime/log'
import { settings } from '@/lib/engine/runtime/settings'
import { seal, unseal } from '@/lib/engine/store/seal'
import { readCookie, redirectTo, setCookie } from './cookies'
import { grantFrom, provider, providerProblem } from './oidc'
import { ownOrigin } from './origin'
import { authorizationParameters } from './provider-quirks'
import { beginSignIn } from './sign-ins'
import { wayBack } from './way-back'

/** Kept in a sealed cookie, so that any replica can finish what another began. */
interface Flow {
  state: string
  nonce: string
  verifier: string
  back: string
}

const FLOW_SECONDS = 900

/** One for each attempt, since several tabs may sign in at once. */
function flowCookieName(state: string): string {
  return `trimtab-flow-${state.replace(/\W/g, '').slice(0, 12)}`
}

function callbackAt(origin: string): string {
  return `${settings().publicUrl ?? origin}/auth/callback`
}

/** The message is sealed, so that a link cannot put its own words on the sign-in page. */
async function backToSignIn(error: unknown, back: string, ...cookies: string[]): Promise<Response> {
  const problem = providerProblem('The identity provider did not sign you in', error)
  log.warn({ err: problem }, 'A sign-in failed')
  const message = await seal(problem.message.slice(0, 600), 'message')
  return redirectTo(`/sign-in?${new URLSearchParams({ next: back, message })}`, ...cookies)
}

/** Sends the browser to the identity provider. `?afresh` makes that ask who it is, even if it remembers. */
export async function startCodeFlow({ url, headers }: Request): Promise<Response> {
  const origin = ownOrigin(headers)
  const { publicUrl = origin } = settings()
  const { pathname, search, searchParams } = new URL(url)
  // The cookie must be set where the callback will arrive.
  if (origin !== publicUrl) return redirectTo(publicUrl + pathname + search)
  const flow: Flow = {
    state: client.randomState(),
    nonce: client.randomNonce(),
    verifier: client.randomPKCECodeVerifier(),
    back: wayBack(searchParams.get('next')),
  }
  try {
    const config = await provider()
    const destination = client.buildAuthorizationUrl(config, {
      ...authorizationParameters(config.serverMetadata(), settings().oidcScopes, searchParams.has('afresh')),
      redirect_uri: callbackAt(origin),
      state: flow.state,
      nonce: flow.nonce,
      code_challenge: await client.calculatePKCECodeChallenge(flow.verifier),
      code_challenge_method: 'S256',
    })
    const sealed = await seal(JSON.stringify(flow), 'flow')
    return redirectTo(destination.href, setCookie(flowCookieName(flow.state), sealed, FLOW_SECONDS, origin))
  } catch (error) {
    return backToSignIn(error, flow.back)
  }
}

export async function finishCodeFlow({ url, headers }: Request): Promise<Response> {
  const origin = ownOrigin(headers)
  const { search, searchParams } = new URL(url)
  const name = flowCookieName(searchParams.get('state') ?? '')
  const opened = await unseal(readCookie(headers, name) ?? '', 'flow')
  if (!opened) {
    const message = 'This sign-in took too long, was already used, or began in another browser. Try again.'
    return backToSignIn(new Problem(401, 'sign-in-refused', message), '/')
  }
  const flow = JSON.parse(opened) as Flow
  const spent = setCookie(name, '', 0, origin)
  try {
    const tokens = await client.authorizationCodeGrant(await provider(), new URL(callbackAt(origin) + search), {
      expectedState: flow.state,
      expectedNonce: flow.nonce,
      pkceCodeVerifier: flow.verifier,
    })
    return redirectTo(flow.back, await beginSignIn(await grantFrom(tokens), origin), spent)
  } catch (error) {
    return backToSignIn(error, flow.back, spent)
  }
}
