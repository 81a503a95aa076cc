const REQUIREMENT = /(!?)([\w./-]+)(?:\s*(!=|==?)\s*([\w.-]*)|\s+(in|notin)\s*\(([^)]*)\))?/g

/** Whether labels match a label selector as a query has it. */
export function matchesSelector(selector: string, labels: Record<string, string> = {}): boolean {
  return [...selector.matchAll(REQUIREMENT)].every(([, absent, key, comparison, value, membership, members]) => {
    const actual = labels[key!]
    if (comparison) return (actual === value) === (comparison !== '!=')
    if (membership) return members!.split(',').some((one) => one.trim() === actual) === (membership === 'in')
    return (actual === undefined) === Boolean(absent)
  })
}
