import { z } from 'zod'
import type { ProblemData } from '@/lib/core/model/problem'
import packageJson from '@/package.json'
import { buildQuerySchema, BYTES, type Operation, operation } from './operation'
import { OPERATIONS } from './operations'

const problemSchema = z.object({
  code: z.string(),
  message: z.string(),
  field: z.string().optional().describe('The input at fault, as a dotted path.'),
}) satisfies z.ZodType<Omit<ProblemData, 'status'>>

function jsonSchema(schema: z.ZodType, io: 'input' | 'output'): z.core.JSONSchema.BaseSchema {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io, unrepresentable: 'any' })
  return rest
}

function content(schema: z.ZodType | string, io: 'input' | 'output'): object {
  if (typeof schema === 'string') return { [schema]: { schema: { type: 'string' } } }
  return schema === BYTES
    ? { 'application/octet-stream': {} }
    : { 'application/json': { schema: jsonSchema(schema, io) } }
}

function describe(spec: Operation): object {
  const { properties = {}, required = [] } = jsonSchema(buildQuerySchema(spec), 'input')
  const query = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: 'query',
    required: required.includes(name),
    schema,
  }))
  const id = spec.path.includes('{id}') ? [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }] : []
  return {
    summary: spec.summary,
    parameters: [...id, ...query],
    requestBody: spec.body && { content: content(spec.body, 'input') },
    responses: {
      200: { description: 'Success', content: content(spec.reply, 'output') },
      default: { $ref: '#/components/responses/Error' },
    },
  }
}

function openApiDocument(): object {
  const paths: Record<string, Record<string, object>> = {}
  for (const spec of [...OPERATIONS, getOpenApi]) {
    const path = `/api/v1${spec.path}`
    paths[path] = { ...paths[path], [spec.method.toLowerCase()]: describe(spec) }
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Trimtab', version: packageJson.version },
    security: [{ bearer: [] }],
    paths,
    components: {
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } },
      responses: { Error: { description: 'An error', content: content(z.object({ error: problemSchema }), 'output') } },
    },
  }
}

export const getOpenApi = operation({
  method: 'GET',
  path: '/openapi.json',
  summary: 'This document',
  reply: z.looseObject({}),
  handle: openApiDocument,
})
