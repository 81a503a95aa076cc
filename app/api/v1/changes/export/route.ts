import { getHistoryCsv } from '@/lib/server/api/history-export'
import { serve } from '@/lib/server/api/operation'

export const GET = serve(getHistoryCsv)
