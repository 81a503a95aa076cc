import { serve } from '@/lib/server/api/operation'
import { postWithdrawal } from '@/lib/server/api/requests'

export const POST = serve(postWithdrawal)
