import { serve } from '@/lib/server/api/operation'
import { getTimeline } from '@/lib/server/api/timeline'

export const GET = serve(getTimeline)
