import { serve } from '@/lib/server/api/operation'
import { postReview } from '@/lib/server/api/page-review'

export const POST = serve(postReview)
