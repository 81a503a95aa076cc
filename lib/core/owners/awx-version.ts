import coerce from 'semver/functions/coerce.js'
import gte from 'semver/functions/gte.js'
import type { Facts } from '@/lib/core/kube/facts'
import { valueAt } from '@/lib/core/kube/pointer'
import { type Awx, awxDeployment } from './awx-resource'

const LABEL = 'app.kubernetes.io/operator-version'

/** Releases that changed something for Trimtab, each with a field that it added to the CRD. */
const MARKERS = {
  '2.0.0': 'web_replicas',
  '2.5.0': 'uwsgi_processes',
  '2.11.0': 'ingress_hosts',
  '2.13.0': 'loadbalancer_class',
  '2.18.0': 'web_manage_replicas',
}

/** The label comes from a build argument, so it may be empty or a word such as `devel`. */
export function awxOperatorVersion(facts: Facts, awx: Awx): string | undefined {
  const parse = (label = ''): string | undefined => (/^v?\d+\.\d+/.test(label) ? coerce(label)?.version : undefined)
  const child = (): Awx['metadata'] | undefined =>
    (awxDeployment(facts, awx, 'web') ?? awxDeployment(facts, awx))?.metadata
  return parse(awx.metadata.labels?.[LABEL]) ?? parse(child()?.labels?.[LABEL])
}

/** The CRD's spec fields, from the OpenAPI document, which any user may read. */
export function awxSpecFields(facts: Facts, awx: Awx): string[] | undefined {
  const document = facts.path<unknown>(`/openapi/v3/apis/${awx.apiVersion}`).value
  const fields = valueAt(document, '/components/schemas/com.ansible.awx.v1beta1.AWX/properties/spec/properties')
  return fields ? Object.keys(fields) : undefined
}

/** Undefined when nothing tells. */
export function awxAtLeast(facts: Facts, awx: Awx, release: keyof typeof MARKERS): boolean | undefined {
  const version = awxOperatorVersion(facts, awx)
  if (version) return gte(version, release)
  // The newest marker has a default, so it shows on every resource that is read through such a CRD.
  if (awx.spec?.web_manage_replicas !== undefined) return true
  return awxSpecFields(facts, awx)?.includes(MARKERS[release])
}
