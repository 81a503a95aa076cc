import { serve } from '@/lib/server/api/operation'
import { postRejection } from '@/lib/server/api/requests'

export const POST = serve(postRejection)
