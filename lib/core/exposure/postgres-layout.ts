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
