import { z } from 'zod'
import { catalogueOf, listingOf } from '@/lib/core/deploy/catalogue'
import { gather } from '@/lib/server/changes/gather'
import { operation } from './operation'

const listingSchema = z.object({
  name: z.string(),
  title: z.string(),
  description: z.string(),
  schema: z.looseObject({}).describe('A JSON Schema for the deploy intent’s values.'),
})

export const getTemplates = operation({
  method: 'GET',
  path: '/templates',
  summary: 'List the templates that this cluster can deploy',
  reply: z.object({ templates: z.array(listingSchema), unreadable: z.array(z.string()) }),
  async handle({ caller }) {
    const { templates, faults } = await gather(caller, catalogueOf)
    return { templates: templates.map(listingOf), unreadable: faults }
  },
})
