import { serve } from '@/lib/server/api/operation'
import { getRequests, postRequest } from '@/lib/server/api/requests'

export const GET = serve(getRequests)
export const POST = serve(postRequest)
