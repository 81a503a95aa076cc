import type { V1Container } from '@kubernetes/client-node'
import { z } from 'zod'
import type { PodTemplate, Wire } from '@/lib/core/model/objects'
import type { Edits } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { parseQuantity } from '@/lib/core/model/quantity'
import { listed } from '@/lib/core/model/words'
import { cpuSchema, envSchema, envValueSchema, imageSchema, memorySchema } from './value-rules'

export type Container = Wire<V1Container>

/** A pod's containers and then its init containers, each with its path in the template. */
export function listContainers(
  template: PodTemplate | undefined,
): { container: Container; path: string; init: boolean }[] {
  return (['containers', 'initContainers'] as const).flatMap((list) =>
    (template?.spec?.[list] ?? []).map((container, index) => ({
      container,
      path: `/spec/${list}/${index}`,
      init: list !== 'containers',
    })),
  )
}

export const containerFields = {
  image: imageSchema.optional(),
  cpu: cpuSchema.nullable().optional().describe('The request; null removes it.'),
  memory: memorySchema.nullable().optional().describe('The request. A limit that equals it moves with it.'),
  cpuLimit: cpuSchema.nullable().optional(),
  memoryLimit: memorySchema.nullable().optional(),
  env: envSchema(envValueSchema.nullable())
    .optional()
    .describe('Variables to set; null removes one, and the others stay.'),
}

export type ContainerSettings = z.infer<z.ZodObject<typeof containerFields>>

/** Edits relative to the container, and what they do in words. */
interface Edited {
  edits: Edits
  phrases: string[]
}

function isSameAmount(a: string | undefined, b: string | undefined): boolean {
  return parseQuantity(a) === parseQuantity(b)
}

function resourceEdits({ resources }: Container, name: 'cpu' | 'memory', settings: ContainerSettings): Edited {
  const [wantedRequest, wantedLimit] = [settings[name], settings[`${name}Limit`]]
  const was = { requests: resources?.requests?.[name], limits: resources?.limits?.[name] }
  const requests = wantedRequest === undefined ? was.requests : (wantedRequest ?? undefined)
  const follows = was.limits && requests && isSameAmount(was.limits, was.requests)
  const limits = wantedLimit === undefined ? (follows ? requests : was.limits) : (wantedLimit ?? undefined)
  const word = name === 'cpu' ? 'CPU' : name
  if ((parseQuantity(requests) ?? 0) > (parseQuantity(limits) ?? Infinity)) {
    const field = `settings.${wantedLimit === undefined ? name : `${name}Limit`}`
    throw new Problem(
      400,
      'bad-input',
      `${field}: The ${word} request of ${requests} is above its limit of ${limits}. Raise the limit too.`,
      { field },
    )
  }
  const now = { requests, limits }
  const moved = (['requests', 'limits'] as const).filter((side) => !isSameAmount(was[side], now[side]))
  return {
    edits: Object.fromEntries(moved.map((side) => [`/resources/${side}/${name}`, now[side]])),
    phrases: moved.map((side) => {
      const what = `the ${word} ${side.slice(0, -1)}`
      return now[side] ? `set ${what} to ${now[side]}` : `remove ${what}`
    }),
  }
}

function envEdits({ env: old = [] }: Container, wanted: ContainerSettings['env'] = {}): Edited {
  const changed = Object.keys(wanted).filter((name) => {
    const entry = old.findLast((other) => other.name === name)
    return wanted[name] === null ? entry : !entry || entry.valueFrom || (entry.value ?? '') !== wanted[name]
  })
  if (changed.length === 0) return { edits: {}, phrases: [] }
  // In place, since a variable can refer only to those before it.
  const added = changed.filter((name) => !old.some((entry) => entry.name === name)).map((name) => ({ name }))
  const env = [...old, ...added].flatMap((entry) => {
    const { name } = entry
    return !changed.includes(name) ? entry : wanted[name] === null ? [] : { name, value: wanted[name] || undefined }
  })
  const [removed, set] = [true, false].map((gone) => changed.filter((name) => (wanted[name] === null) === gone))
  return {
    edits: { '/env': env.length > 0 ? env : undefined },
    phrases: [set!.length > 0 && `set ${listed(set!)}`, removed!.length > 0 && `unset ${listed(removed!)}`].filter(
      (phrase) => phrase !== false,
    ),
  }
}

export function containerEdits(container: Container, settings: ContainerSettings): Edited {
  const { image } = settings
  const parts = [
    ...(image && image !== container.image
      ? [{ edits: { '/image': image }, phrases: [`set the image to ${image}`] }]
      : []),
    resourceEdits(container, 'cpu', settings),
    resourceEdits(container, 'memory', settings),
    envEdits(container, settings.env),
  ]
  return {
    edits: Object.assign({}, ...parts.map(({ edits }) => edits)),
    phrases: parts.flatMap(({ phrases }) => phrases),
  }
}
