import { serve } from '@/lib/server/api/operation'
import { getLogs } from '@/lib/server/logs/log-stream'

export const GET = serve(getLogs)
