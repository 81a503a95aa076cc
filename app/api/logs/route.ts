import { serve } from '@/lib/server/api/operation'
import { getLogs } from '@/lib/server/streams/log-stream'

export const GET = serve(getLogs)
