import { isMap, parseDocument } from 'yaml'
import { RANGES_ANNOTATION, serviceReach } from '@/lib/core/features/exposure/allow-list'
import { SERVICE_TYPES, splitList } from '@/lib/core/features/exposure/inputs'
import { allowListCheck } from '@/lib/core/features/exposure/moves'
import type { ServiceTypeAnswer, ServiceTypeQuestion } from '@/lib/core/features/exposure/owner-rules'
import {
  LOAD_BALANCER_MEMO_PATH,
  loadBalancerMemo,
  restorableFrom,
  serviceTypeEdits,
} from '@/lib/core/features/exposure/service-edits'
import { required } from '@/lib/core/model/facts'
import { SERVICE } from '@/lib/core/model/kinds'
import { nameOf, refOf, type Service } from '@/lib/core/model/objects'
import { type Check, consent, type Edits, type PatchStep, type Warning } from '@/lib/core/model/plan'
import { pointer } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { matchWord } from '@/lib/core/model/words'
import { type Awx, operatorFailure } from './resource'

/** AWX has no allow-list field, but it passes on `service_annotations`, a string of YAML lines. */
function parseServiceAnnotations(awx: Awx): { ranges: string[]; with(ranges: string[]): Edits } {
  const document = parseDocument(String(awx.spec?.service_annotations ?? ''))
  const ranges = splitList(String((isMap(document.contents) && document.get(RANGES_ANNOTATION)) || ''))
  return {
    ranges,
    with(wanted) {
      if (wanted.join() === ranges.join()) return {}
      if (document.errors.length > 0 || (document.contents && !isMap(document.contents)))
        throw new Problem(
          409,
          'bad-annotations',
          `service_annotations of ${nameOf(awx)} is not a YAML map. Mend it first.`,
        )
      if (wanted.length > 0) document.set(RANGES_ANNOTATION, wanted.join(','))
      else document.delete(RANGES_ANNOTATION)
      const empty = isMap(document.contents) && document.contents.items.length === 0
      return { '/spec/service_annotations': empty ? undefined : document.toString({ lineWidth: 0 }) }
    },
  }
}

/** A load balancer with its own port or protocol takes away port 80, `http`, which the entry point uses. */
export function portMismatch({ spec = {} }: Awx, entry: unknown): Warning[] {
  const kind = matchWord(['Ingress', 'Route'], entry)
  const breaks =
    kind === 'Ingress' ? (spec.loadbalancer_port ?? 80) !== 80 : kind && spec.loadbalancer_protocol === 'https'
  const field = kind === 'Ingress' ? 'loadbalancer_port' : 'loadbalancer_protocol'
  return breaks
    ? [
        consent(
          'entry-point-breaks',
          `With ${field} ${spec[field]}, the Service lacks the port that the ${kind} leads to, so that will not work.`,
        ),
      ]
    : []
}

export function awxServiceType({ facts, to, sourceRanges }: ServiceTypeQuestion, awx: Awx): ServiceTypeAnswer {
  const { namespace, name } = refOf(awx)
  const service = required(facts.get(SERVICE, namespace, `${name}-service`), `Service ${name}-service in ${namespace}`)
  const from = serviceReach(service)
  const asked = matchWord(SERVICE_TYPES, awx.spec?.service_type) ?? 'ClusterIP'
  const annotations = parseServiceAnnotations(awx)
  const edits: Edits = asked === to ? {} : { '/spec/service_type': to }
  // The operator leaves a hand-set allow-list in place, where it wins over the annotation and blocks other types.
  const handSet = Boolean(service.spec?.loadBalancerSourceRanges?.length)
  const direct = (changes: Edits): PatchStep[] =>
    handSet ? [{ verb: 'patch', object: service, edits: changes, ownersAgree: true }] : []
  const answer = (ranges: string[], more: PatchStep[], warnings: Warning[] = []): ServiceTypeAnswer => ({
    steps: [{ verb: 'patch', object: awx, edits }, ...more],
    moves: [{ service: refOf(service), from, to: { type: to, ranges } }],
    warnings,
    blocked: [operatorFailure(awx)],
  })

  if (to !== 'LoadBalancer') {
    const ranges = handSet ? from.ranges : annotations.ranges
    Object.assign(
      edits,
      annotations.with([]),
      ranges.length > 0 && { [LOAD_BALANCER_MEMO_PATH]: loadBalancerMemo({ sourceRanges: ranges }) },
    )
    // Left at https, the Service renders without ports and stays a LoadBalancer.
    if (to === 'ClusterIP' && awx.spec?.loadbalancer_protocol === 'https') edits['/spec/loadbalancer_protocol'] = 'http'
    const reset = edits['/spec/loadbalancer_protocol']
      ? [
          consent(
            'loses-protocol',
            'loadbalancer_protocol goes from https to http, which ClusterIP needs. Set it again for the next load balancer.',
          ),
        ]
      : []
    return answer([], direct({ ...serviceTypeEdits(service, to), [LOAD_BALANCER_MEMO_PATH]: undefined }), reset)
  }
  const kept =
    asked === to
      ? handSet
        ? from.ranges
        : annotations.ranges
      : (restorableFrom(awx, sourceRanges).sourceRanges ?? annotations.ranges)
  const ranges = sourceRanges ?? kept
  if (asked !== to || !handSet) Object.assign(edits, annotations.with(ranges), { [LOAD_BALANCER_MEMO_PATH]: undefined })
  else if (sourceRanges?.length === 0) Object.assign(edits, annotations.with([]))
  const listed = direct({ '/spec/loadBalancerSourceRanges': ranges.length > 0 ? ranges : undefined })
  const result = answer(ranges, listed, asked === to ? [] : portMismatch(awx, awx.spec?.ingress_type))
  if (!edits[pointer('spec', 'service_annotations')]) return result
  const before = service.metadata.annotations?.[RANGES_ANNOTATION]
  const expectUndone = from.type === 'LoadBalancer' ? [rangesCheck(service, before)] : []
  return { ...result, expect: [rangesCheck(service, ranges.join(','))], expectUndone }
}

function rangesCheck(service: Service, annotation: string | undefined): Check {
  return allowListCheck(refOf(service), { metadata: { annotations: { [RANGES_ANNOTATION]: annotation || null } } })
}
