import { serve } from '@/lib/server/api/operation'
import { deleteSet } from '@/lib/server/api/sets'

export const DELETE = serve(deleteSet)
