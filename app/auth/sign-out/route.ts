import { authRoute } from '@/lib/server/auth/auth-route'
import { redirectTo } from '@/lib/server/auth/cookies'
import { checkOrigin } from '@/lib/server/auth/origin'
import { endSignIn } from '@/lib/server/auth/sign-ins'

export const POST = authRoute(async ({ headers }) => {
  checkOrigin(headers, { required: true })
  return redirectTo('/sign-in?left', await endSignIn(headers))
})
