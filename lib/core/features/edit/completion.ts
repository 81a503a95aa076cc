// What may be typed at a place in a YAML text, by the cluster's OpenAPI schema.

export interface Schema {
  $ref?: string
  allOf?: Schema[]
  type?: string
  description?: string
  enum?: unknown[]
  properties?: Record<string, Schema>
  additionalProperties?: Schema | boolean
  items?: Schema
  'x-kubernetes-group-version-kind'?: { kind: string }[]
}

export interface OpenApiDocument {
  components?: { schemas?: Record<string, Schema> }
}

export interface KindSchema {
  root: Schema
  definitions: Record<string, Schema>
}

const MAX_DESCRIPTION = 240

/** Only what one kind refers to, and of that only what completion shows. */
export function pruneSchema({ components }: OpenApiDocument, kind: string): KindSchema {
  const all = components?.schemas ?? {}
  const definitions: Record<string, Schema> = {}
  function prune(schema: Schema): Schema {
    const { type, properties, additionalProperties: values, items, description = '' } = schema
    const $ref = (schema.$ref ?? schema.allOf?.[0]?.$ref)?.split('/').at(-1)
    if ($ref && !definitions[$ref]) {
      // It may refer to itself.
      definitions[$ref] = {}
      definitions[$ref] = prune(all[$ref] ?? {})
    }
    const fields = Object.entries(properties ?? {}).map(([name, field]) => [name, prune(field)])
    return {
      $ref,
      type,
      enum: schema.enum,
      description: description.length > MAX_DESCRIPTION ? `${description.slice(0, MAX_DESCRIPTION)}…` : description,
      properties: properties && Object.fromEntries(fields),
      additionalProperties: typeof values === 'object' ? prune(values) : undefined,
      items: items && prune(items),
    }
  }
  const found = Object.values(all).find((one) => one['x-kubernetes-group-version-kind']?.some((of) => of.kind === kind))
  const { status, ...properties } = found?.properties ?? {}
  return { root: prune({ properties }), definitions }
}

export interface Suggestion {
  label: string
  /** What to insert. */
  apply: string
  detail?: string
  info?: string
}

/** Indentation and dashes, then a key and what follows it. */
const LINE = /^( *(?:- +)*)(?:("[^"]*"|[^\s#:"-][^:]*):(?: +(.*)|$))?/

interface Place {
  /** The keys that lead to the map that the line is in. Lists add none. */
  path: string[]
  /** The keys that this map has already. */
  taken: string[]
}

/** Reads by indentation, because a text that is being typed seldom parses. Undefined inside a block of text. */
function locate(lines: string[], at: number): Place | undefined {
  const parsed = lines.map((line) => {
    const [, lead = '', key, value] = LINE.exec(line)!
    return { depth: lead.length, opensItem: lead.includes('-'), key: key?.replaceAll('"', ''), value }
  })
  const own = parsed[at]!
  const place: Place = { path: [], taken: [] }
  let [depth, inItem] = [own.depth, !own.opensItem]
  for (const line of parsed.slice(0, at).reverse()) {
    if (!line.key || line.depth > depth) continue
    if (line.depth < depth) {
      if (/^[|>]/.test(line.value ?? '')) return undefined
      place.path.unshift(line.key)
      depth = line.depth
    } else if (inItem) place.taken.push(line.key)
    inItem &&= !line.opensItem && depth === own.depth
  }
  for (const line of parsed.slice(at + 1)) {
    if (!line.key || line.depth > own.depth) continue
    if (line.depth < own.depth || line.opensItem) break
    place.taken.push(line.key)
  }
  return place
}

/** The fields or values that fit at `offset`, and where the word being typed starts. */
export function suggest(
  { root, definitions }: KindSchema,
  text: string,
  offset: number,
): { from: number; options: Suggestion[] } | undefined {
  const resolve = (schema: Schema = {}): Schema => (schema.$ref ? (definitions[schema.$ref] ?? {}) : schema)
  const element = (schema?: Schema): Schema =>
    resolve(schema).items ? element(resolve(schema).items) : resolve(schema)
  const child = ({ properties = {}, additionalProperties: values }: Schema, key: string): Schema =>
    element(Object.hasOwn(properties, key) ? properties[key] : (values as Schema | undefined))

  const above = text.slice(0, offset).split('\n')
  const [, lead = '', key, word = ''] = /^( *(?:- +)*)(?:(\w+): +)?(\w*)$/.exec(above.at(-1)!) ?? [undefined, '#']
  const place = lead !== '#' && locate(text.split('\n').with(above.length - 1, lead), above.length - 1)
  if (!place) return undefined
  const from = offset - word.length
  const map = place.path.reduce(child, root)
  if (key) {
    const { enum: choices, type } = child(map, key)
    const values = choices?.map(String) ?? (type === 'boolean' ? ['true', 'false'] : [])
    return { from, options: values.map((label) => ({ label, apply: label })) }
  }
  const fields = Object.entries(map.properties ?? {}).filter(([name]) => !place.taken.includes(name))
  const options = fields.map(([label, field]) => {
    const { type, properties, additionalProperties } = resolve(field)
    const below = `\n${' '.repeat(lead.length + 2)}`
    const next = type === 'array' ? `${below}- ` : (properties ?? additionalProperties) ? below : ' '
    return { label, apply: `${label}:${next}`, detail: type, info: field.description || undefined }
  })
  return { from, options }
}
