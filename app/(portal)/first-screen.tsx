import { cookies } from 'next/headers'
import type { ReactNode } from 'react'
import { cookieFor } from '@/components/shell/preferences'
import { ProblemState } from '@/components/ui/states'
import { Preloaded } from '@/lib/client/use-topic'
import { parseFavourites } from '@/lib/core/features/apps/app-order'
import type { Topic } from '@/lib/core/live/topics'
import { isProblem, Problem, type Result, toProblemData } from '@/lib/core/model/problem'
import { limitRate } from '@/lib/server/api/limits'
import { pageCaller } from '@/lib/server/auth/page-caller'
import { preload } from '@/lib/server/streams/page-stream'
import { ALL } from '@/lib/core/live/wire'

export type Query = Record<string, string | undefined>

export interface PageProps<Params = object> {
  params: Promise<Params>
  searchParams: Promise<Record<string, string | string[] | undefined>>
}

/** As the browser reads it: of a repeated name, the last counts. */
export async function queryOf({ searchParams }: PageProps): Promise<Query> {
  return Object.fromEntries(Object.entries(await searchParams).map(([name, value]) => [name, [value].flat().at(-1)]))
}

export async function readFavourites(): Promise<string[]> {
  return parseFavourites((await cookies()).get(cookieFor('favourites'))?.value)
}

interface Props {
  query: Query
  topics: Topic[]
  /** Topics that depend on the answer to the first of `topics`. */
  then?: (first: unknown) => Topic[]
  /** The page can show all clusters at once. */
  takesAll?: boolean
  children: ReactNode
}

async function read({ query, topics, then, takesAll }: Props): Promise<Record<string, Result<unknown>>> {
  const all = query.cluster === ALL
  const caller = await pageCaller((!all && query.cluster) || undefined)
  if (all && !takesAll)
    throw new Problem(400, 'one-cluster', 'This page shows one cluster at a time. Choose one above.')
  const page = all ? ALL : caller.cluster
  limitRate(caller)
  const [first, ...rest] = topics.map((topic) => preload(caller, page, topic))
  const dependent = first?.then((results) => {
    const value = Object.values(results)[0]?.value
    return value && then ? preload(caller, page, ...then(value)) : {}
  })
  return Object.assign({}, ...(await Promise.all([first, dependent, ...rest])))
}

/** Resolves the page's caller, and reads its topics so that the first screen is rendered on the server. */
export async function FirstScreen(props: Props): Promise<ReactNode> {
  const { results, error } = await read(props).then(
    (value) => ({ results: value, error: undefined }),
    // Next's redirect is thrown too, and must pass.
    (thrown: unknown) => (isProblem(thrown) ? { results: {}, error: toProblemData(thrown) } : Promise.reject(thrown)),
  )
  return error ? <ProblemState error={error} page /> : <Preloaded results={results}>{props.children}</Preloaded>
}
