import { getClusters } from '@/lib/server/api/live'
import { serve } from '@/lib/server/api/operation'

export const GET = serve(getClusters)
