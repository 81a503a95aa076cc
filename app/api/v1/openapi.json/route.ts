import { getOpenApi } from '@/lib/server/api/openapi'
import { serve } from '@/lib/server/api/operation'

export const GET = serve(getOpenApi)
