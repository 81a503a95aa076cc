import pino from 'pino'
import { errorMessage, isProblem } from '@/lib/core/model/problem'
import { singleton } from './singleton'

const SECRET_KEYS = ['authorization', 'cookie', 'token', 'password', 'refreshToken', 'clientSecret', 'cookieKey']

/** Libraries hang requests and replies on their errors, so only these parts of one are logged. */
function describeError(error: unknown): object {
  if (isProblem(error)) return { code: error.code, message: error.message }
  return { message: errorMessage(error), stack: error instanceof Error ? error.stack : undefined }
}

/** JSON lines on standard error. The command sets the level: quiet in a terminal, `info` for a team. */
export const log = singleton('log', () =>
  pino(
    {
      level: process.env.TRIMTAB_LOG_LEVEL || 'error',
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err: describeError, error: describeError },
      redact: SECRET_KEYS.flatMap((key) => [key, `*.${key}`]),
    },
    pino.destination({ fd: 2, sync: true }),
  ),
)
