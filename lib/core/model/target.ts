import { z } from 'zod'
import { type Facts, required } from './facts'
import { kindOf, qualifiedName, type Resource } from './kinds'
import type { KubeObject } from './objects'
import { Problem } from './problem'

export const namespaceSchema = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/, 'A namespace is up to 63 letters, digits and inner hyphens.')

export const nameSchema = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$/, 'A name is up to 253 letters, digits, and inner hyphens or dots.')

export const targetSchema = z.strictObject({
  apiVersion: z.string().trim().max(320).optional().describe('Needed only where the kind alone is ambiguous.'),
  kind: z.string().trim().min(1).max(320),
  namespace: namespaceSchema,
  name: nameSchema,
})

export type Target = z.infer<typeof targetSchema>

const SHORT_NAMES: Record<string, string> = {
  deploy: 'deployment',
  sts: 'statefulset',
  svc: 'service',
  hpa: 'horizontalpodautoscaler',
}

// Knative has a Service and a Route too; as in kubectl, the built-in kind wins.
const BUILT_IN_GROUPS = ['', 'apps', 'autoscaling', 'batch', 'networking.k8s.io', 'route.openshift.io']

/** Finds a kind as people type it: any letter case, singular or plural, with or without its group. */
export function resolveResource(facts: Facts, { apiVersion, kind }: Pick<Target, 'apiVersion' | 'kind'>): Resource {
  const typed = SHORT_NAMES[kind.toLowerCase()] ?? kind.toLowerCase()
  const group = apiVersion ? kindOf({ apiVersion, kind }).group : undefined
  const found = facts.resources.filter(
    (resource) =>
      (group === undefined || resource.group === group) &&
      [resource.kind.toLowerCase(), resource.plural].some((word) =>
        [word, `${word}.${resource.group}`].includes(typed),
      ),
  )
  const chosen = found.length === 1 ? found[0] : found.find((resource) => BUILT_IN_GROUPS.includes(resource.group))
  if (chosen) return chosen
  const field = 'target.kind'
  if (found.length === 0) throw new Problem(404, 'not-served', `This cluster serves no kind "${kind}".`, { field })
  const choices = found.map(qualifiedName).join(' or ')
  throw new Problem(400, 'ambiguous-kind', `"${kind}" could mean ${choices}. Give its apiVersion.`, { field })
}

export function readTarget(facts: Facts, target: Target): KubeObject {
  const resource = resolveResource(facts, target)
  const what = `${resource.kind} ${target.name} in ${target.namespace}`
  return required(facts.get(resource, target.namespace, target.name), what)
}
