import { z } from 'zod'
import { readCatalogue, toListing } from '@/lib/core/features/deploy/template'
import { engine } from '@/lib/server/engine'
import { operation } from './operation'

const listingSchema = z.object({
  name: z.string(),
  title: z.string(),
  description: z.string(),
  schema: z.looseObject({}).describe('A JSON Schema for the deploy intent’s values.'),
  makesNamespace: z.boolean().optional().describe('Its `namespace` is the one to create, and it takes no `name`.'),
})

export const getTemplates = operation({
  method: 'GET',
  path: '/templates',
  summary: 'List the templates that this cluster can deploy',
  reply: z.object({ templates: z.array(listingSchema), unreadable: z.array(z.string()) }),
  async handle({ caller }) {
    const { templates, faults } = await engine().read(caller, readCatalogue)
    return { templates: templates.map(toListing), unreadable: faults }
  },
})
