import { z } from 'zod'
import { savedSetSchema } from '@/lib/core/features/sets/saved-set'
import { setSchema } from '@/lib/core/registry'
import { engine } from '@/lib/server/engine'
import { operation } from './operation'

const listSchema = z.object({ sets: z.array(savedSetSchema), unreadable: z.array(z.string()) })

export const getSets = operation({
  method: 'GET',
  path: '/sets',
  summary: 'List your saved sets, the last changed first',
  reply: listSchema,
  async handle({ caller }) {
    const { sets, faults } = await engine().sets.list(caller)
    return listSchema.parse({ sets, unreadable: faults })
  },
})

const addedSchema = savedSetSchema.extend({ added: z.array(z.string()).describe('The id of each intent’s item.') })

export const postSet = operation({
  method: 'POST',
  path: '/sets',
  summary: 'Add intents to your set of this name, which is made if need be. Nothing is applied.',
  body: setSchema.pick({ name: true, intents: true }),
  reply: addedSchema,
  handle: async ({ caller, body }) => addedSchema.parse(await engine().sets.add(caller, body.name, body.intents)),
})

export const deleteSet = operation({
  method: 'DELETE',
  path: '/sets/{id}',
  summary: 'Delete a saved set, or one item of it',
  query: { item: z.string().max(100).optional().describe('Take out only this item.') },
  reply: z.object({}),
  handle: ({ caller, id, query }) =>
    engine()
      .sets.remove(caller, id, query.item)
      .then(() => ({})),
})
