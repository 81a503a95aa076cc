import { authRoute } from '@/lib/server/auth/auth-route'
import { finishCodeFlow } from '@/lib/server/auth/code-flow'

export const GET = authRoute(finishCodeFlow)
