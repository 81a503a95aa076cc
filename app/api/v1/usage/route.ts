import { getUsage } from '@/lib/server/api/advice'
import { serve } from '@/lib/server/api/operation'

export const GET = serve(getUsage)
