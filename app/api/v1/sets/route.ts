import { serve } from '@/lib/server/api/operation'
import { getSets, postSet } from '@/lib/server/api/sets'

export const GET = serve(getSets)
export const POST = serve(postSet)
