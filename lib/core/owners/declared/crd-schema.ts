import { readSchema, readVersion, type Schema } from '@/lib/core/model/crd-schema'
import type { Facts } from '@/lib/core/model/facts'
import type { Resource } from '@/lib/core/model/kinds'
import { dotted, pointer, pointerKeys } from '@/lib/core/model/pointer'
import type { ParsedOwnerFile, Place } from './owner-file'

/** The field that `/scale` stands for. Only the CRD tells, and few may read that. */
export function readScalePath(facts: Facts, resource: Resource): string | undefined {
  if (!resource.subresources.includes('scale')) return undefined
  const path = readVersion(facts, resource)?.subresources?.scale?.specReplicasPath
  return path && pointer(...path.split('.').slice(1))
}

function checkPointer(root: Schema, path: string, type: string): string | undefined {
  let schema = root
  for (const key of pointerKeys(path)) {
    const { properties = {}, additionalProperties: any, items } = schema
    const listed = /^(\d+|\$\{index\})$/.test(key) ? items : undefined
    const next = Object.hasOwn(properties, key) ? properties[key] : (listed ?? any)
    if (next === true || (!next && schema['x-kubernetes-preserve-unknown-fields'])) return undefined
    if (!next) {
      const known = Object.keys(properties)
      const near = known.find((other) => other.toLowerCase() === key.toLowerCase())
      const hint = near ? ` Write "${near}".` : known.length <= 12 ? ` In its place are: ${known.join(', ')}.` : ''
      return `has no field ${dotted(path)}: "${key}" is unknown.${known.length > 0 ? hint : ''}`
    }
    schema = next
  }
  const fits = !schema.type || schema.type === type || (type === 'integer' && schema.type === 'number')
  return fits ? undefined : `has ${dotted(path)} as ${schema.type}, where ${type} is needed.`
}

const COMPONENT_TYPES = { each: 'array', replicas: 'integer', image: 'string', resources: 'object' }
const SERVICE_TYPES = { type: 'string', sourceRanges: 'array' }

/** The pointers that the cluster's schema contradicts, each with its line. Undefined if there is no schema to read. */
export function checkPointers(facts: Facts, { file, lineOf }: ParsedOwnerFile): Map<string, string> | undefined {
  const resource = facts.resource(file)
  const schema = resource && readSchema(facts, resource)
  if (!schema) return undefined
  const faults = new Map<string, string>()
  const check = (rule: Record<string, unknown>, types: Record<string, string>, place: Place): void => {
    for (const [key, type] of Object.entries(types)) {
      const path = rule[key]
      const fault = typeof path === 'string' && checkPointer(schema, path, type)
      if (fault) faults.set(path, `Line ${lineOf([...place, key])}: ${path}: The schema of ${file.kind} ${fault}`)
    }
  }
  file.components.forEach((rule, index) => check(rule, COMPONENT_TYPES, ['components', index]))
  file.services.forEach((rule, index) => check(rule, SERVICE_TYPES, ['services', index]))
  return faults
}
