import { dequal } from 'dequal'
import { describeSpec } from '@/lib/core/features/autoscaling/words'
import type { Profile, Size } from './profile'

/** One row of the comparison. */
export interface Aspect {
  /** The same in every sibling that has it. */
  key: string
  label: string
  text: string
  value: unknown
  /** The intent that gives it another's value. Absent where it is not promoted. */
  take?(value: never): Promoted
}

type Promoted = { type: string; target: object; settings?: { container: string } } & Record<string, unknown>

function describeSize({ cpu, memory, cpuLimit, memoryLimit }: Size): string {
  const side = (request?: string, limit?: string): string => `${request ?? 'no request'}${limit ? ` to ${limit}` : ''}`
  return `CPU ${side(cpu, cpuLimit)}, memory ${side(memory, memoryLimit)}`
}

export function listAspects({ components, services }: Profile): Aspect[] {
  const ofComponents = components.flatMap(({ name, workload: target, replicas, policy, containers }): Aspect[] => {
    const named = (label: string, container = ''): Pick<Aspect, 'key' | 'label'> => ({
      key: `${label} ${components.length > 1 ? name : ''} ${container}`,
      label: [label, components.length > 1 && name, containers.length > 1 && container].filter(Boolean).join(' · '),
    })
    const configure = (container: string, settings: object): Promoted => ({
      type: 'configure',
      target,
      settings: { container, ...settings },
    })
    // An absent value must be cleared, and not left as it is.
    const whole = (size: Size): object => ({
      cpu: size.cpu ?? null,
      memory: size.memory ?? null,
      cpuLimit: size.cpuLimit ?? null,
      memoryLimit: size.memoryLimit ?? null,
    })
    const aspects: (Aspect | false)[] = [
      ...containers.map(({ name, image }) => ({
        ...named('Image', name),
        text: image,
        value: image,
        take: (image: string) => configure(name, { image }),
      })),
      replicas !== undefined && {
        ...named('Replicas'),
        text: `${replicas}${policy ? ', autoscaled' : ''}`,
        value: replicas,
        take: policy ? undefined : (replicas: number) => ({ type: 'scale', target, replicas }),
      },
      ...containers.map(({ name, size }) => ({
        ...named('Size', name),
        text: describeSize(size),
        value: whole(size),
        take: (other: object) => configure(name, other),
      })),
      policy !== undefined && {
        ...named('Policy'),
        text: policy ? describeSpec(policy) + (policy.behavior ? ', with its own behavior' : '') : 'None',
        value: policy,
        take: (spec: unknown) => ({ type: 'autoscale', target, spec }),
      },
    ]
    return aspects.filter((aspect) => aspect !== false)
  })
  const ofServices = services.map(({ ref, type, ranges }): Aspect => ({
    key: `Service ${ref.name}`,
    label: `Service ${ref.name}`,
    text: ranges.length > 0 ? `${type}, for ${ranges.join(', ')}` : type,
    value: { to: type, ...(type === 'LoadBalancer' && { sourceRanges: ranges }) },
    take: ['Headless', 'ExternalName'].includes(type)
      ? undefined
      : (other: object) => ({ type: 'service-type', target: ref, ...other }),
  }))
  const addresses = services.flatMap((one) => one.addresses)
  return [
    ...ofComponents,
    ...ofServices,
    { key: 'Entry points', label: 'Entry points', text: addresses.join(', ') || 'None', value: addresses },
  ]
}

export interface Difference {
  from: Aspect
  to: Aspect
}

/** What `to` could take from `from`. */
export function listDifferences(from: Profile, to: Profile): Difference[] {
  const theirs = listAspects(to)
  return listAspects(from).flatMap((own) => {
    const other = theirs.find(({ key }) => key === own.key)
    return other?.take && own.take && !dequal(own.value, other.value) ? { from: own, to: other } : []
  })
}

/** A container's image and size go in one intent, which makes one rollout. */
export function promoteIntents(chosen: Difference[]): Promoted[] {
  return chosen.reduce<Promoted[]>((intents, { from, to }) => {
    const next = to.take!(from.value as never)
    const same =
      next.settings &&
      intents.find(({ target, settings }) =>
        dequal([target, settings?.container], [next.target, next.settings!.container]),
      )
    return same
      ? intents.map((one) => (one === same ? { ...one, settings: { ...one.settings, ...next.settings! } } : one))
      : [...intents, next]
  }, [])
}
