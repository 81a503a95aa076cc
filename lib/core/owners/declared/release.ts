import { WORKLOAD_KINDS } from '@/lib/core/features/apps/app'
import type { Configured } from '@/lib/core/features/deploy/configure'
import { type Container, containerEdits } from '@/lib/core/features/deploy/container-edits'
import type { ReleaseRules } from '@/lib/core/features/deploy/owner-rules'
import type { ReleaseSettings } from '@/lib/core/features/deploy/release-fields'
import { type Chain, findIn, readOwnerChain } from '@/lib/core/model/chain'
import { nameOf } from '@/lib/core/model/objects'
import type { Check } from '@/lib/core/model/plan'
import { valueAt } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { listed } from '@/lib/core/model/words'
import {
  checkWritable,
  type Declaration,
  type DescribedApp,
  findApp,
  findPart,
  followedRef,
  type Part,
  readWorkload,
} from './described-app'
import { sumUpPods } from './own-pods'

/** Components that share their fields, as shards do, count as one. */
function releasable({ parts }: DescribedApp): Part[] {
  return parts.filter(
    ({ image, resources }, index) =>
      (image || resources) && parts.findIndex((one) => one.image === image && one.resources === resources) === index,
  )
}

/** The release settings that this component has a field for, each with that field as the file spells it. */
function listSettings({ rule: { image, resources } }: Part): Record<string, string> {
  return {
    ...(image && { image }),
    ...(resources && { cpu: resources, memory: resources, cpuLimit: resources, memoryLimit: resources }),
  }
}

function readRunning(app: DescribedApp, part: Part): Container | undefined {
  const containers = (part.pods ? sumUpPods(app) : readWorkload(app, part))?.spec?.template.spec?.containers
  const image = part.image && valueAt(app.resource, part.image)
  return (
    containers?.find((one) => (part.container ? one.name === part.container : one.image === image)) ?? containers?.[0]
  )
}

/** The component as a container: what the resource asks for, and the running image where it names none. */
function asContainer(app: DescribedApp, part: Part): Container {
  const [image, resources] = [part.image, part.resources].map((path) => path && valueAt(app.resource, path))
  return {
    name: part.name,
    image: typeof image === 'string' ? image : readRunning(app, part)?.image,
    resources: resources as Container['resources'],
  }
}

function choosePart(app: DescribedApp, chain: Chain, named?: string): Part | undefined {
  if (findIn(chain, ...WORKLOAD_KINDS)) return findPart(app, chain)
  const parts = releasable(app)
  const part = named ? parts.find(({ name, container }) => [name, container].includes(named)) : parts[0]
  if (parts.length === 0 || (part && (named || parts.length === 1))) return part
  const choices = listed(
    parts.map(({ name }) => name),
    'disjunction',
  )
  const field = 'settings.container'
  throw new Problem(400, 'bad-input', `${field}: Name a component of ${nameOf(app.resource)}: ${choices}.`, { field })
}

function expectContainer(app: DescribedApp, part: Part, container: Partial<Container>): Check[] {
  if (!part.workload) return []
  const object = followedRef(app, part)
  const holds = { spec: { template: { spec: { containers: [container] } } } }
  return [{ type: 'holds', object, holds, waiting: `Waiting for the operator to update ${nameOf(object)}.` }]
}

function release(app: DescribedApp, part: Part, settings: ReleaseSettings): Configured {
  const { resource } = app
  const what = `${part.name} of ${nameOf(resource)}`
  const { image, resources } = part
  const paths = listSettings(part)
  const given = Object.entries(settings).filter(([key, value]) => key !== 'container' && value !== undefined)
  const [unknown] = given.find(([key]) => !paths[key]) ?? []
  if (unknown) {
    const message = `The operator sets the ${unknown} of ${what}, and its owner file names no field for that. Edit that resource instead.`
    throw new Problem(409, 'operator-owned', message, { field: `settings.${unknown}` })
  }
  checkWritable(app, ...given.map(([key]) => paths[key]))
  const changed = containerEdits(asContainer(app, part), settings)
  const rollout = { type: 'rollout', object: followedRef(app, part) } as const
  if (changed.phrases.length === 0) return { phrases: [`leave ${what} as it is`], expect: [rollout] }
  const edits = Object.fromEntries(
    Object.entries(changed.edits).map(([path, value]) => [
      path === '/image' ? image : path.replace('/resources', () => resources!),
      value,
    ]),
  )
  const running = readRunning(app, part)
  // Writing down the image that runs already gives the operator nothing to do.
  const moves = Object.keys(changed.edits).some((path) => path !== '/image') || settings.image !== running?.image
  const sharing = app.parts.filter((other) =>
    given.some(([key]) => (key === 'image' ? other.image === image : other.resources === resources)),
  )
  return {
    phrases: [`${listed(changed.phrases)} in ${what}`],
    steps: [{ verb: 'patch', object: resource, edits }],
    effects: sharing.map(({ name }) => `The operator replaces the pods of ${name}.`),
    expect: sharing.flatMap((one) => [
      ...(one.image === image && settings.image ? expectContainer(app, one, { image: settings.image }) : []),
      {
        ...rollout,
        object: followedRef(app, one),
        afterGeneration: moves ? readWorkload(app, one)?.metadata.generation : undefined,
      },
    ]),
    undo: {
      expect: [
        ...(running ? expectContainer(app, part, { image: running.image, resources: running.resources }) : []),
        rollout,
      ],
    },
  }
}

export function declaredRelease(declaration: Declaration): ReleaseRules {
  return {
    containers(facts, resource) {
      const app = findApp(facts, declaration, readOwnerChain(facts, resource))
      return (
        app && releasable(app).map((part) => ({ ...asContainer(app, part), settable: Object.keys(listSettings(part)) }))
      )
    },
    release(facts, chain, settings) {
      const app = findApp(facts, declaration, chain)
      const part = app && choosePart(app, chain, settings.container)
      return app && part && release(app, part, settings)
    },
  }
}
