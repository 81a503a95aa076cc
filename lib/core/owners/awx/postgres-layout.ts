import { z } from 'zod'

export interface PostgresLayout {
  pgdata: string
  mountPath: string
  subPath: string
}

/** What the AWX and Tower operators derive from the data path. */
export function postgresLayout(pgdata: string): PostgresLayout {
  const parents = pgdata.split('/').slice(0, -1)
  return { pgdata, mountPath: parents.join('/'), subPath: parents.at(-1) ?? '' }
}

/** A volume mounted in or over one of these hides what the container runs on, or cannot be mounted at all. */
const SYSTEM_FOLDER =
  /^\/(bin|boot|dev|docker-entrypoint-initdb\.d|etc|lib|lib32|lib64|proc|run|sbin|sys|usr|var\/run)(\/|$)|^\/var$/

export const dataPathSchema = z
  .string()
  .trim()
  .overwrite((path) => path.replace(/(?<=[^/])\/+$/, ''))
  .max(255, { message: 'A data path is at most 255 characters.', abort: true })
  .regex(/^(\/[\w.-]+)+$/, {
    message: 'A data path is absolute, and made of letters, digits, dots, hyphens and underscores.',
    abort: true,
  })
  .refine((path) => !/\/\.\.?(\/|$)/.test(path), 'A data path has no "." or ".." part.')
  .refine((path) => path.split('/').length > 2, 'The volume is mounted at the parent folder, so that cannot be /.')
  .refine(
    (path) => !SYSTEM_FOLDER.test(postgresLayout(path).mountPath),
    'The volume is mounted at the parent folder, and that is one that the system needs. Use a path such as /var/lib/postgresql/data/pgdata.',
  )
