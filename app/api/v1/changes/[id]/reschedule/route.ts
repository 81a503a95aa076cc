import { postReschedule } from '@/lib/server/api/changes'
import { serve } from '@/lib/server/api/operation'

export const POST = serve(postReschedule)
