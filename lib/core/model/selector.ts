import type { V1LabelSelector } from '@kubernetes/client-node'
import { Problem } from './problem'

export type Labels = Record<string, string>

export interface Requirement {
  key: string
  /** In, NotIn, Exists or DoesNotExist. */
  operator: string
  values?: string[]
}

const KEY = String.raw`(?:[a-z0-9.-]+/)?[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?`
const EXISTS = new RegExp(String.raw`^(!?)\s*(${KEY})$`)
const EQUALS = new RegExp(String.raw`^(${KEY})\s*(!=|==?)\s*([\w.-]*)$`)
const AMONG = new RegExp(String.raw`^(${KEY})\s+(in|notin)\s*\(([\w.,\s-]*)\)$`, 'i')

function parseTerm(term: string): Requirement {
  const exists = EXISTS.exec(term)
  if (exists) return { key: exists[2]!, operator: exists[1] ? 'DoesNotExist' : 'Exists' }
  const match = EQUALS.exec(term) ?? AMONG.exec(term)
  if (!match) {
    const message = `"${term}" is not a label selector. Write app=web, tier!=cache, env in (qa,prod) or !canary.`
    throw new Problem(400, 'bad-selector', message, { field: 'selector' })
  }
  const operator = ['!=', 'notin'].includes(match[2]!.toLowerCase()) ? 'NotIn' : 'In'
  return { key: match[1]!, operator, values: match[3]!.split(',').map((value) => value.trim()) }
}

/** Reads a selector as `kubectl -l` takes it. */
export function parseSelector(text: string): Requirement[] {
  const terms = text.split(/,(?![^()]*\))/).map((term) => term.trim())
  return terms.filter(Boolean).map(parseTerm)
}

export function toRequirements({ matchLabels = {}, matchExpressions = [] }: V1LabelSelector = {}): Requirement[] {
  const equal = Object.entries(matchLabels).map(([key, value]) => ({ key, operator: 'In', values: [value] }))
  return [...equal, ...matchExpressions]
}

export function formatSelector(selector: V1LabelSelector | undefined): string {
  const terms = toRequirements(selector).map(({ key, operator, values = [] }) => {
    if (operator === 'Exists' || operator === 'DoesNotExist') return operator === 'Exists' ? key : `!${key}`
    if (values.length === 1) return `${key}${operator === 'In' ? '=' : '!='}${values[0]}`
    return `${key} ${operator.toLowerCase()} (${values.join(',')})`
  })
  return terms.join(',')
}

export function selects(requirements: Requirement[], labels: Labels = {}): boolean {
  return requirements.every(({ key, operator, values }) => {
    const has = Object.hasOwn(labels, key) && (!values?.length || values.includes(labels[key]!))
    return has === (operator === 'In' || operator === 'Exists')
  })
}
