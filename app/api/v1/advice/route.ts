import { postAdvice } from '@/lib/server/api/advice'
import { serve } from '@/lib/server/api/operation'

export const POST = serve(postAdvice)
