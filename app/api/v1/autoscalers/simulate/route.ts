import { postSimulation } from '@/lib/server/api/autoscalers'
import { serve } from '@/lib/server/api/operation'

export const POST = serve(postSimulation)
