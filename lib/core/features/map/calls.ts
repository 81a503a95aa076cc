const ADDRESS_NAME = /HOST|ADDR|URL|URI|ENDPOINT|SERVER|BROKER|UPSTREAM|BACKEND|DSN/i
const WORD = /(\/\/|@)?([a-z0-9][\w.-]*)(:\d)?/gi

/**
 * The Services of this namespace that a variable seems to address. A bare word that happens to be a Service's name
 * counts only where a scheme, a port or the variable's own name says that it is a host.
 */
export function findCalled(variable: string, value: string, namespace: string, services: Set<string>): string[] {
  const named = [...value.matchAll(WORD)].flatMap(({ 0: whole, 1: scheme, 2: host = '', 3: port, index }) => {
    const [name = '', place, zone] = host.toLowerCase().replace(/\.$/, '').split('.')
    const inPath = !scheme && value[index - 1] === '/'
    const isUser = /^(:[^/@\s,]*)?@/.test(value.slice(index + whole.length - (port?.length ?? 0)).slice(0, 300))
    if (!services.has(name) || inPath || isUser) return []
    if (place !== undefined) return place === namespace && (zone ?? 'svc') === 'svc' ? name : []
    return scheme || port || ADDRESS_NAME.test(variable) ? name : []
  })
  return [...new Set(named)]
}
