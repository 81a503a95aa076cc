import { serve } from '@/lib/server/api/operation'
import { getHistoryCsv } from '@/lib/server/api/history-export'

export const GET = serve(getHistoryCsv)
