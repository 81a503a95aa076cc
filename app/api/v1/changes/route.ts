import { getChanges, postChange } from '@/lib/server/api/changes'
import { serve } from '@/lib/server/api/operation'

export const GET = serve(getChanges)
export const POST = serve(postChange)
