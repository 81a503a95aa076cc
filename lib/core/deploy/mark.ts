import { z } from 'zod'
import { isKind, kindOf } from '@/lib/core/kube/kinds'
import type { KubeObject } from '@/lib/core/kube/objects'
import { savedIn } from '@/lib/core/kube/saved'

/** On each object of a deploy: the template, and all that the deploy made. It is a stored format. */
export const DEPLOY_MARK = 'trimtab.dev/deploy'

const markSchema = z.object({
  format: z.literal(1),
  template: z.string(),
  name: z.string(),
  objects: z.array(z.object({ apiVersion: z.string(), kind: z.string(), name: z.string() })).max(100),
})

export type DeployMark = z.infer<typeof markSchema>

export function withMark(objects: KubeObject[], template: string, name: string): KubeObject[] {
  const made = objects.map(({ apiVersion, kind, metadata }) => ({ apiVersion, kind, name: metadata.name }))
  const mark = JSON.stringify({ format: 1, template, name, objects: made } satisfies DeployMark)
  return objects.map((object) => ({
    ...object,
    metadata: { ...object.metadata, annotations: { ...object.metadata.annotations, [DEPLOY_MARK]: mark } },
  }))
}

/** The deploy that made this very object. A ReplicaSet or a renamed copy bears the mark too, but is not in its list. */
export function deployOf(object: KubeObject): DeployMark | undefined {
  const mark = savedIn(object, DEPLOY_MARK, markSchema)
  return mark?.objects.some((made) => isKind(object, kindOf(made)) && made.name === object.metadata.name)
    ? mark
    : undefined
}
