import { compareText } from '@/lib/core/model/words'
import { APP_HEALTHS } from './app-health'
import type { AppRow } from './app-rows'
import { mainImage, splitImage } from './image'

/** An app with no such value comes last, either way. */
const KEYS = {
  name: ({ name }) => name,
  health: ({ health }) => APP_HEALTHS.indexOf(health),
  pods: ({ components }) => components.reduce((sum, { desired }) => sum + desired, 0),
  public: (app) => app.public?.[0],
  autoscaled: ({ autoscaled }) => autoscaled?.max,
  image: (app) => mainImage(app) && splitImage(mainImage(app)!).tag,
  owner: ({ owner, source }) => source ?? owner,
  cpu: ({ usage }) => usage?.cpu,
  memory: ({ usage }) => usage?.memory,
  age: ({ createdAt }) => createdAt && -createdAt,
} satisfies Record<string, (app: AppRow) => string | number | undefined>

export type AppSort = keyof typeof KEYS
export const APP_SORTS = Object.keys(KEYS) as AppSort[]

/** It has no uid, so that a favourite outlasts its app's being made anew. */
export function favouriteKey({ namespace, kind, name }: Pick<AppRow, 'namespace' | 'kind' | 'name'>): string {
  return `${namespace}/${kind}/${name}`
}

export const MAX_FAVOURITES = 30

/** From the cookie's text. */
export function parseFavourites(text = ''): string[] {
  return text
    .split('|')
    .filter((key) => /^[\w./-]{1,400}$/.test(key))
    .slice(-MAX_FAVOURITES)
}

interface Order {
  sort?: AppSort
  descending?: boolean
  favourites?: string[]
}

/** The apps come by namespace and name. Without a sort they stay so, beneath the favourites. */
export function orderApps(apps: AppRow[], { sort, descending, favourites = [] }: Order): AppRow[] {
  if (!sort) {
    if (favourites.length === 0) return apps
    const liked = new Set(apps.filter((app) => favourites.includes(favouriteKey(app))))
    return [...liked, ...apps.filter((app) => !liked.has(app))]
  }
  return apps
    .map((app) => ({ app, key: KEYS[sort](app) }))
    .sort(({ key: a }, { key: b }) => {
      if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined)
      const order = typeof a === 'number' ? a - Number(b) : compareText(a, String(b))
      return descending ? -order : order
    })
    .map(({ app }) => app)
}
