import { serve } from '@/lib/server/api/operation'
import { postWake } from '@/lib/server/api/schedules'

export const POST = serve(postWake)
