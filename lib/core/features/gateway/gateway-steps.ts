import { stringify } from 'yaml'
import { ANNOTATIONS } from '@/lib/core/features/exposure/annotations'
import { gatewayId } from '@/lib/core/features/exposure/gateways'
import { GATEWAY, type Gateway, HTTP_ROUTE, type HttpRoute, type Listener } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable, isUnknown } from '@/lib/core/model/facts'
import { type ObjectRef, refOf } from '@/lib/core/model/objects'
import { joinRedirects, notice, type Redirect, type Step } from '@/lib/core/model/plan'
import { listed } from '@/lib/core/model/words'
import { GRPC_ROUTE, REFERENCE_GRANT, type ReferenceGrant, type SecretRef, TLS_ROUTE } from './kinds'
import type { Attachment } from './listeners'

/** What a move added to a Gateway. Stored with the change. */
export interface GatewayMemo {
  gateway: ObjectRef
  listeners: string[]
  grants: ObjectRef[]
  /** The Ingresses, as NAMESPACE/NAME, whose routes go when this is undone. */
  ingresses: string[]
}

function foreignSecrets({ metadata }: Gateway, listeners: Listener[]): SecretRef[] {
  const refs = listeners.flatMap(({ tls }) => tls?.certificateRefs ?? [])
  const foreign = refs.flatMap(({ name, namespace }) =>
    namespace && namespace !== metadata.namespace ? { name, namespace } : [],
  )
  return [...new Map(foreign.map((ref) => [`${ref.namespace}/${ref.name}`, ref])).values()]
}

function missingGrant(facts: Facts, gateway: Gateway, { namespace, name }: SecretRef): ReferenceGrant[] {
  const home = gateway.metadata.namespace!
  const isGranted = ifReadable(facts.list(REFERENCE_GRANT, namespace))?.some(
    ({ spec }) =>
      spec?.from.some((from) => from.kind === 'Gateway' && from.namespace === home) &&
      spec.to.some((to) => to.kind === 'Secret' && (to.name ?? name) === name),
  )
  if (isGranted) return []
  return [
    {
      apiVersion: facts.resource(REFERENCE_GRANT)?.apiVersion ?? `${GATEWAY.group}/v1beta1`,
      kind: REFERENCE_GRANT.kind,
      metadata: { namespace, name: `${name}-for-${home}` },
      spec: {
        from: [{ group: GATEWAY.group, kind: 'Gateway', namespace: home }],
        to: [{ group: '', kind: 'Secret', name }],
      },
    },
  ]
}

/** Adds the listeners and grants that the routes need, where the caller may. The rest is asked of the Gateway's owner. */
export function prepareGateway(
  facts: Facts,
  gateway: Gateway,
  attachments: Attachment[],
  ingresses: string[],
): Required<Redirect> & { memo?: GatewayMemo } {
  const id = gatewayId(gateway)
  const having = (needs: Attachment['needs']): Listener[] => [
    ...new Map(
      attachments.filter((one) => one.needs === needs).map(({ listener }) => [listener!.name, listener!]),
    ).values(),
  ]
  const [wanted, closed] = [having('adding'), having('opening')]
  const { namespace, name } = refOf(gateway)
  const mayPatch = wanted.length > 0 && facts.can({ verb: 'patch', kind: GATEWAY, namespace, name })
  // nginx's default certificate is in its flags, and Trimtab cannot name it.
  const added = mayPatch ? wanted.filter(({ tls }) => tls?.certificateRefs?.length !== 0) : []
  const asked = wanted.filter((one) => !added.includes(one))
  const grants = foreignSecrets(gateway, wanted).flatMap((secret) => missingGrant(facts, gateway, secret))
  const granted = grants.filter(
    ({ metadata }) =>
      facts.resource(REFERENCE_GRANT) &&
      facts.can({ verb: 'create', kind: REFERENCE_GRANT, namespace: metadata.namespace }),
  )
  const edits = { '/spec/listeners': [...(gateway.spec?.listeners ?? []), ...added] }
  const until = 'The Gateway does not accept the route until then.'
  const parts = joinRedirects(
    {
      steps: granted.map((object) => ({ verb: 'create', object })),
      effects: granted.map(({ spec }) => `Gateways in ${namespace} may read Secret ${spec!.to[0]!.name}.`),
      warnings: grants
        .filter((one) => !granted.includes(one))
        .map((one) =>
          notice(
            'needs-grant',
            `Someone must let Gateway ${id} read Secret ${one.spec!.to[0]!.name}, or it cannot serve HTTPS.`,
            stringify(one),
          ),
        ),
    },
    added.length > 0
      ? {
          steps: [{ verb: 'patch', object: gateway, edits }],
          expect: [
            {
              type: 'holds',
              object: refOf(gateway),
              holds: { spec: { listeners: added.map(({ name }) => ({ name })) } },
              waiting: `Waiting for the listeners of Gateway ${id}.`,
            },
          ],
        }
      : {},
    {
      warnings:
        asked.length > 0
          ? [
              notice(
                'needs-listener',
                `The owner of Gateway ${id} must add these listeners, each HTTPS one with a certificate. ${until}`,
                stringify(asked),
              ),
            ]
          : [],
    },
    {
      warnings:
        closed.length > 0
          ? [
              notice(
                'needs-listener',
                `The owner of Gateway ${id} must allow this namespace's routes on ${listed(closed.map(({ name }) => name))}. ${until}`,
              ),
            ]
          : [],
    },
  )
  const memo = {
    gateway: refOf(gateway),
    listeners: added.map(({ name }) => name),
    grants: granted.map(refOf),
    ingresses,
  }
  return { ...parts, memo: parts.steps.length > 0 ? memo : undefined }
}

/** Takes away only what no other route has come to need. */
export function restoreGateway(
  facts: Facts,
  { gateway: ref, listeners, grants, ingresses }: GatewayMemo,
): Partial<Redirect> {
  const gateway = ifReadable(facts.get(GATEWAY, ref.namespace, ref.name))
  const namespaces = [...new Set(ingresses.map((id) => id.split('/')[0]!))]
  const reads = namespaces.flatMap((namespace) =>
    [HTTP_ROUTE, GRPC_ROUTE, TLS_ROUTE].map((kind) => facts.list(kind, namespace)),
  )
  if (!gateway || reads.some(isUnknown))
    return { effects: [`What was added for Gateway ${ref.name} stays, since you cannot see whether it is in use.`] }
  const parents = (reads.flatMap((read) => ifReadable(read) ?? []) as HttpRoute[])
    .filter(
      ({ metadata }) =>
        !ingresses.includes(
          metadata.annotations?.[ANNOTATIONS.madeFrom]?.replace(/^Ingress/, metadata.namespace!) ?? '',
        ),
    )
    .flatMap(({ spec }) => spec?.parentRefs ?? [])
  const isUsed = (listener: string): boolean =>
    parents.some(({ name, sectionName }) => name === ref.name && sectionName === listener)
  const all = gateway.spec?.listeners ?? []
  const kept = all.filter(({ name }) => !listeners.includes(name) || isUsed(name))
  // A grant for a listener that was left to the Gateway's owner goes too, unless they have added it.
  const needed = foreignSecrets(gateway, kept)
  const idle = grants
    .flatMap(({ namespace, name }) => ifReadable(facts.get(REFERENCE_GRANT, namespace, name)) ?? [])
    .filter(
      ({ metadata, spec }) =>
        !needed.some(({ namespace, name }) => namespace === metadata.namespace && name === spec?.to[0]?.name),
    )
  const steps: Step[] = [
    { verb: 'patch', object: gateway, edits: { '/spec/listeners': kept } },
    ...idle.map((object): Step => ({ verb: 'delete', object })),
  ]
  return {
    steps,
    effects: listeners.filter(isUsed).map((name) => `Listener ${name} stays, since another route uses it.`),
  }
}
