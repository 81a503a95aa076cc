import { getOneChange } from '@/lib/server/api/changes'
import { serve } from '@/lib/server/api/operation'

export const GET = serve(getOneChange)
