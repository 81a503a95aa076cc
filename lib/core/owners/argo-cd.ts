import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { type Kind, kindOf } from '@/lib/core/model/kinds'
import type { KubeObject } from '@/lib/core/model/objects'
import type { Owner } from '@/lib/core/model/owner'

type Application = KubeObject<{ syncPolicy?: { automated?: { selfHeal?: boolean; enabled?: boolean } } }>

const APPLICATION: Kind<Application> = { group: 'argoproj.io', kind: 'Application' }

/** The tracking id counts only where it names this very object: controllers copy annotations to their children. */
function trackingApplication(object: KubeObject): string | undefined {
  const { annotations, namespace, name, labels, managedFields } = object.metadata
  const id = annotations?.['argocd.argoproj.io/tracking-id']
  const suffix = `:${kindOf(object).group}/${object.kind}:${namespace}/${name}`
  if (id) return id.endsWith(suffix) ? id.slice(0, -suffix.length) : undefined
  const applied = managedFields?.some(({ manager }) => manager === 'argocd-controller')
  return applied ? (labels?.['app.kubernetes.io/instance'] ?? name) : undefined
}

function whenReverted(facts: Facts, application: string): string {
  const [name = '', namespace = 'argocd'] = application.split('_').reverse()
  const spec = ifReadable(facts.get(APPLICATION, namespace, name))?.spec
  if (!spec) return 'at its next sync, or within seconds if it self-heals'
  const { selfHeal, enabled = true } = spec.syncPolicy?.automated ?? {}
  return selfHeal && enabled ? 'within seconds, because it self-heals' : 'at its next sync'
}

export const argoCd: Owner = {
  claim(object, facts) {
    const name = trackingApplication(object)
    if (!name) return undefined
    const consequence = `It puts back what Git says ${whenReverted(facts, name)}. To make this last, commit it.`
    return { code: 'argo-cd', kind: 'Argo CD application', name, consequence, language: 'yaml' }
  },
}
