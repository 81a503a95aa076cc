import { serve } from '@/lib/server/api/operation'
import { deleteSchedule, getSchedule, putSchedule } from '@/lib/server/api/schedules'

export const GET = serve(getSchedule)
export const PUT = serve(putSchedule)
export const DELETE = serve(deleteSchedule)
