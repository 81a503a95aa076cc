import { postExport } from '@/lib/server/api/autoscalers'
import { serve } from '@/lib/server/api/operation'

export const POST = serve(postExport)
