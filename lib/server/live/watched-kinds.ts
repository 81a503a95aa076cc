import { WORKLOAD_KINDS } from '@/lib/core/apps/app'
import { ENDPOINTS } from '@/lib/core/exposure/ports'
import { EVENT, HPA, HTTP_ROUTE, INGRESS, type Kind, POD, QUOTA, ROUTE, SERVICE } from '@/lib/core/kube/kinds'
import { SCALED_OBJECT } from '@/lib/core/owners/keda'
import { appKinds } from '@/lib/core/owners/owners'

/** All that shared watches read. In team mode the portal's account needs get, list and watch on exactly these. */
export function watchedKinds(): Kind[] {
  const apps = appKinds().map(({ kind }) => kind)
  const network = [SERVICE, ENDPOINTS, INGRESS, ROUTE, HTTP_ROUTE]
  return [POD, ...WORKLOAD_KINDS, ...apps, ...network, HPA, SCALED_OBJECT, QUOTA, EVENT]
}
