import { badFile, checkFileSize, MAX_NESTING, tooDeep } from '@/lib/core/model/files'
import { notice } from '@/lib/core/model/plan'
import { isRecord } from '@/lib/core/model/pointer'
import type { Imported } from './checked'
import { Scope } from './hcl-scope'
import { type Json, toRecord } from './hcl-values'
import { importManifests } from './manifest-import'
import { importTerraform } from './terraform-import'
import { importTfvars, MODULE_INPUTS } from './tfvars-import'
import { parseDocuments } from '@/lib/core/model/yaml'

const COMMENT = /(?:#|\/\/).*|\/\*[^]*?(?:\*\/|$)/
const STRING = /"(?:[^"\\\n]|\\.)*"?/
/** An attribute or a block's head. YAML starts with `key:`, `-`, `{` or `[`. */
const HCL_START = /^\s*[a-z_][\w-]*[ \t]*(=|["{]|[\w-]+[ \t]+[\w-]+[ \t]*\{)/i

function isHcl(text: string): boolean {
  return HCL_START.test(text.replace(new RegExp(COMMENT, 'g'), ''))
}

function checkHclNesting(text: string): void {
  let depth = 0
  for (const { 0: token, index } of text.matchAll(new RegExp(`${STRING.source}|${COMMENT.source}|[[\\]{}()]`, 'g'))) {
    if ('[{('.includes(token)) depth++
    else if (']})'.includes(token)) depth = Math.max(depth - 1, 0)
    if (depth > MAX_NESTING) throw tooDeep(text.slice(0, index).split('\n').length)
  }
}

function isTfvars(file: Json): boolean {
  return MODULE_INPUTS.some((name) => name in file)
}

function importHcl(file: Json, text: string): Imported {
  if (!isTfvars(file)) return importTerraform(file, text)
  const scope = new Scope({})
  const values = scope.resolve(Object.fromEntries(MODULE_INPUTS.map((name) => [name, file[name]])))
  const [first] = scope.unresolved
  if (first === undefined) return importTfvars(toRecord(values), text)
  const line = text.slice(0, Math.max(text.indexOf(first), 0)).split('\n').length
  throw badFile(
    line,
    `A tfvars file holds plain values. Put in a value for ${scope.unresolved.slice(0, 20).join(', ')}.`,
  )
}

function importYaml(text: string): Imported {
  const documents = parseDocuments(text)
  const first = documents[0]?.value
  if (first === undefined) throw badFile(undefined, 'The file is empty.')
  if (documents.length > 1 || !isRecord(first) || 'kind' in first) return importManifests(documents)
  // Terraform's JSON syntax: .tfvars.json and .tf.json.
  if (isTfvars(first)) return importTfvars(first, text)
  return 'resource' in first ? importTerraform(first, text) : importManifests(documents)
}

/** The autoscalers in a YAML, JSON, Terraform or tfvars file. The HCL parser is passed in: only the server has one. */
export async function importAutoscalers(file: string, parseHcl: (text: string) => Promise<Json>): Promise<Imported> {
  checkFileSize(file.length)
  const text = file.replace(/\r\n?/g, '\n')
  const hcl = isHcl(text)
  if (hcl) checkHclNesting(text)
  const { autoscalers, warnings } = hcl ? importHcl(await parseHcl(text), text) : importYaml(text)
  const explained = autoscalers.length > 0 || warnings.some(({ code }) => code === 'no-autoscaler')
  return {
    autoscalers,
    warnings: explained ? warnings : [notice('no-autoscaler', 'The file holds no HPA.'), ...warnings],
  }
}
