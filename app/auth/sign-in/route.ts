import { authRoute } from '@/lib/server/auth/auth-route'
import { startCodeFlow } from '@/lib/server/auth/code-flow'

export const GET = authRoute(startCodeFlow)
