import { z } from 'zod'
import { listOwnerFiles } from '@/lib/core/owners/declared/teaching'
import { engine, ownerFiles } from '@/lib/server/engine'
import { operation } from './operation'

const listingSchema = z.object({
  group: z.string(),
  kind: z.string(),
  origin: z.string().describe('catalogue, folder or saved'),
  source: z.string(),
  served: z.boolean().describe('Whether this cluster has the kind.'),
  file: z.string().describe('The owner file, as YAML.'),
})

export const getOwners = operation({
  method: 'GET',
  path: '/owners',
  summary: 'List the owner files in use, and what is wrong with any',
  reply: z.object({ owners: z.array(listingSchema), unreadable: z.array(z.string()) }),
  async handle({ caller }) {
    await ownerFiles().loaded
    return engine().read(caller, listOwnerFiles)
  },
})
