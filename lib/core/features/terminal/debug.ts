import { z } from 'zod'
import { listContainers } from '@/lib/core/features/pods/containers'
import type { Facts } from '@/lib/core/model/facts'
import { consentFields, type DefinitionFor } from '@/lib/core/model/intent'
import { isKind, POD } from '@/lib/core/model/kinds'
import { nameOf, type Pod, refOf } from '@/lib/core/model/objects'
import type { Plan } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { nameSchema, readTarget, targetSchema } from '@/lib/core/model/target'

export const DEBUG_IMAGE = 'busybox:1.37'
const NOBODY = 65_534

const schema = z.strictObject({
  type: z.literal('debug'),
  target: targetSchema,
  container: nameSchema.describe('The container whose processes it sees.'),
  name: nameSchema.describe('What to call the debug container.'),
  image: z.string().trim().max(500).regex(/^\S+$/, 'Give an image, such as busybox:1.37.').default(DEBUG_IMAGE),
  ...consentFields,
})

function plan({ target, container, name, image }: z.output<typeof schema>, facts: Facts): Plan {
  const pod = readTarget(facts, target) as Pod
  if (!isKind(pod, POD)) throw new Problem(400, 'not-a-pod', `${nameOf(pod)} is not a pod.`, { field: 'target.kind' })
  if (!facts.resource(POD)?.subresources.includes('ephemeralcontainers'))
    throw new Problem(404, 'not-served', 'This cluster has no ephemeral containers, which came with Kubernetes 1.23.')
  if (pod.metadata.deletionTimestamp || ['Succeeded', 'Failed'].includes(pod.status?.phase ?? ''))
    throw new Problem(409, 'not-running', `${nameOf(pod)} has ended, so no container can start in it.`)
  const beside = listContainers(pod).find((one) => one.name === container)
  if (!beside)
    throw new Problem(404, 'not-found', `${nameOf(pod)} has no container ${container}.`, { field: 'container' })
  const earlier = pod.spec?.ephemeralContainers ?? []
  const same = earlier.find((one) => one.name === name)
  if (same && same.image !== image)
    throw new Problem(409, 'name-taken', `${nameOf(pod)} has a ${name} with another image.`, { field: 'name' })

  // The same settings pass the same Pod Security level, and the same user can read that container's files.
  const own = beside.spec.securityContext
  const { runAsNonRoot, runAsUser } = { ...pod.spec?.securityContext, ...own }
  const securityContext = runAsNonRoot && runAsUser === undefined ? { ...own, runAsUser: NOBODY } : own
  // A container that is not running has no processes to join, and the kubelet would wait for it.
  const joins = Boolean(beside.status?.state?.running)
  const added = {
    name,
    image,
    command: ['sleep', '3600'],
    ...(joins && { targetContainerName: container }),
    ...(securityContext && { securityContext }),
  }
  const inState = (state: object): object => ({ status: { ephemeralContainerStatuses: [{ name, state }] } })
  const edits = { '/spec/ephemeralContainers': [...earlier, added] }
  return {
    summary: `Add a debug container with ${image} to ${nameOf(pod)}.`,
    subject: pod,
    steps: same ? [] : [{ verb: 'patch', object: pod, subresource: 'ephemeralcontainers', edits, ownersAgree: true }],
    warnings: [],
    effects: [
      `It shares the pod's network${joins ? ` and the processes of ${container}` : ''}, and ends after an hour.`,
    ],
    expect: [
      {
        type: 'holds',
        object: refOf(pod),
        holds: inState({ running: {} }),
        waiting: `Waiting for ${name} to start.`,
        blocked: [
          { holds: inState({ terminated: {} }), message: `${name} has ended. Its image needs a sleep command.` },
          ...['ErrImagePull', 'ImagePullBackOff'].map((reason) => ({
            holds: inState({ waiting: { reason } }),
            message: `${image} cannot be pulled.`,
          })),
        ],
      },
    ],
    undo: { by: 'nothing', why: 'Kubernetes cannot take a container out of a pod. It goes when the pod does.' },
  }
}

export const debug = { schema, plan } satisfies DefinitionFor<typeof schema>
