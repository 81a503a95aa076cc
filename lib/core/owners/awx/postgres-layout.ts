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
