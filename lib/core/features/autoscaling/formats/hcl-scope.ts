import { MAX_FILE_BYTES, MAX_NESTING } from '@/lib/core/model/files'
import { isRecord, pointer, valueAt } from '@/lib/core/model/pointer'
import { asBlocks, type Json, toRecord } from './hcl-values'

/** An escape, an interpolation or a directive. The parser gives every expression as `${…}`. */
const TEMPLATE = /\$\$\{|%%\{|\$\{([^{}]*)\}|[$%]\{[^]*/g
const REFERENCE = /^(var|local)(\.[\w-]+)+$/

/** Works out what a file itself says: literals, locals, and the defaults of variables. */
export class Scope {
  /** The expressions that only Terraform can evaluate. */
  readonly unresolved: string[] = []
  /** The variables whose defaults were taken. */
  readonly defaults = new Set<string>()
  private readonly names: Json
  /** Locals that refer to each other can grow without bound. */
  private budget = 4 * MAX_FILE_BYTES

  constructor(file: Json) {
    const variables = Object.entries(toRecord(file.variable)).map(([name, body]) => [name, asBlocks(body)[0]?.default])
    this.names = { var: Object.fromEntries(variables), local: Object.assign({}, ...asBlocks(file.locals)) }
  }

  /** The value with its text unescaped and its references followed. What cannot be resolved is undefined. */
  resolve(value: unknown, depth = 0): unknown {
    this.budget -= typeof value === 'string' ? value.length + 16 : 16
    if (typeof value === 'string') return this.resolveText(value, depth)
    if (Array.isArray(value)) return value.map((item) => this.resolve(item, depth))
    if (!isRecord(value)) return value ?? undefined
    const entries = Object.entries(value).map(([key, item]) => [
      this.resolveText(key, depth),
      this.resolve(item, depth),
    ])
    return Object.fromEntries(entries.filter(([key]) => key !== undefined))
  }

  private resolveText(text: string, depth: number): unknown {
    const whole = /^\$\{([^{}]*)\}$/.exec(text)
    if (whole) return this.evaluate(whole[1]!, depth)
    const before = this.unresolved.length
    const resolved = text.replace(TEMPLATE, (match, expression?: string) =>
      /^(\$\$|%%)/.test(match) ? match.slice(1) : String(this.evaluate(expression ?? match, depth)),
    )
    return this.unresolved.length === before ? resolved : undefined
  }

  private evaluate(source: string, depth: number): unknown {
    const expression = source.trim()
    const keys = expression.split('.')
    const followable = REFERENCE.test(expression) && depth < MAX_NESTING && this.budget > 0
    const value = followable ? valueAt(this.names, pointer(...keys)) : undefined
    if (value === undefined) return void this.unresolved.push(expression.replace(/\s+/g, ' ').slice(0, 200))
    if (keys[0] === 'var') this.defaults.add(expression)
    return this.resolve(value, depth + 1)
  }
}
