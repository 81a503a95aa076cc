import { serve } from '@/lib/server/api/operation'
import { getStream } from '@/lib/server/streams/page-stream'

// The command's server takes this route first, in lib/server/start.ts.
export const GET = serve(getStream)
