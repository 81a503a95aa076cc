import { z } from 'zod'
import { readJsonAnnotation } from '@/lib/core/model/annotations'
import { isKind, kindOf } from '@/lib/core/model/kinds'
import type { KubeObject } from '@/lib/core/model/objects'

/** On each object of a deploy: the template, and all that the deploy made. It is a stored format. */
export const DEPLOY_ANNOTATION = 'trimtab.dev/deploy'

const deployNoteSchema = z.object({
  format: z.literal(1),
  template: z.string(),
  name: z.string(),
  objects: z.array(z.object({ apiVersion: z.string(), kind: z.string(), name: z.string() })).max(100),
})

export type DeployNote = z.infer<typeof deployNoteSchema>

export function withDeployNote(objects: KubeObject[], template: string, name: string): KubeObject[] {
  const made = objects.map(({ apiVersion, kind, metadata }) => ({ apiVersion, kind, name: metadata.name }))
  const mark = JSON.stringify({ format: 1, template, name, objects: made } satisfies DeployNote)
  return objects.map((object) => ({
    ...object,
    metadata: { ...object.metadata, annotations: { ...object.metadata.annotations, [DEPLOY_ANNOTATION]: mark } },
  }))
}

/** The deploy that made this very object. A ReplicaSet or a renamed copy bears the mark too, but is not in its list. */
export function readDeployNote(object: KubeObject): DeployNote | undefined {
  const mark = readJsonAnnotation(object, DEPLOY_ANNOTATION, deployNoteSchema)
  return mark?.objects.some((made) => isKind(object, kindOf(made)) && made.name === object.metadata.name)
    ? mark
    : undefined
}
