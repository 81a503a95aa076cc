import { serve } from '@/lib/server/api/operation'
import { getTemplates } from '@/lib/server/api/templates'

export const GET = serve(getTemplates)
