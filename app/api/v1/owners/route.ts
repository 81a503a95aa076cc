import { serve } from '@/lib/server/api/operation'
import { getOwners } from '@/lib/server/api/owners'

export const GET = serve(getOwners)
