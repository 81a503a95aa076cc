import { getGatewayReadiness } from '@/lib/server/api/gateway'
import { serve } from '@/lib/server/api/operation'

export const GET = serve(getGatewayReadiness)
