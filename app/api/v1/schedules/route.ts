import { serve } from '@/lib/server/api/operation'
import { getSchedules, postSchedule } from '@/lib/server/api/schedules'

export const GET = serve(getSchedules)
export const POST = serve(postSchedule)
