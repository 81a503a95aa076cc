import { serve } from '@/lib/server/api/operation'
import { postApproval } from '@/lib/server/api/requests'

export const POST = serve(postApproval)
