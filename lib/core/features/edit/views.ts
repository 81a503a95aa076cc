import { type App, readApp } from '@/lib/core/features/apps/app'
import { type Control, planControl } from '@/lib/core/features/changes/control'
import { leadsTo, listEntryPoints, unseenKinds } from '@/lib/core/features/exposure/entry-points'
import { findServices } from '@/lib/core/features/exposure/services'
import { type Facts, ifReadable, isUnknown, required } from '@/lib/core/model/facts'
import { HPA, SERVICE } from '@/lib/core/model/kinds'
import { nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import { readTarget, resolveResource, type Target } from '@/lib/core/model/target'
import { formatYaml } from '@/lib/core/model/yaml'
import { type KindSchema, type OpenApiDocument, pruneSchema } from './completion'
import { describeUses, findConfigUsers, isConfig, listConfigUses, needsRestart } from './config-users'
import { shownContent } from './content'
import { MAX_YAML, whyNotEditable } from './edit'

export interface ObjectsView {
  /** The app's own first. */
  objects: ObjectRef[]
  /** Kinds that could not be listed. */
  unread: string[]
}

/** An app's resource, workloads, Services, entry points, autoscalers and configuration. */
export function listAppObjects(facts: Facts, app: App): ObjectsView {
  const { namespace } = refOf(app.root)
  const own = [app.root, ...app.components.map(({ workload }) => workload)]
  const [allServices, allHpas] = [facts.list(SERVICE, namespace), facts.list(HPA, namespace)]
  const services = allServices.gap ? [] : findServices(facts, app)
  const entries = listEntryPoints(facts, namespace).filter((entry) =>
    services.some(({ metadata }) => leadsTo(facts, entry, metadata.name)),
  )
  const hpas = (ifReadable(allHpas) ?? []).filter(
    ({ spec }) => spec && own.map(nameOf).includes(nameOf(spec.scaleTargetRef)),
  )
  const configs = own
    .flatMap(listConfigUses)
    .map(({ kind, name = '' }) => ({ apiVersion: 'v1', kind: kind.kind, namespace, name }))
  const objects = [...[...own, ...services, ...entries, ...hpas].map(refOf), ...configs]
  const unread = [
    ...(isUnknown(allServices) ? [SERVICE.kind] : []),
    ...unseenKinds(facts, namespace),
    ...(isUnknown(allHpas) ? [HPA.kind] : []),
  ]
  return { objects: [...new Map(objects.map((ref) => [nameOf(ref), ref])).values()], unread }
}

export function objectsView(facts: Facts, target: Target): ObjectsView {
  return listAppObjects(facts, readApp(facts, target))
}

export interface YamlView {
  object: ObjectRef
  yaml: string
  edit: Control
  /** Of a ConfigMap or Secret. */
  users: { workload: ObjectRef; how: string; needsRestart: boolean }[]
}

export function yamlView(facts: Facts, target: Target): YamlView {
  const object = readTarget(facts, target)
  const yaml = formatYaml(shownContent(object))
  const off =
    whyNotEditable(object) ??
    (yaml.length > MAX_YAML ? 'It is over the 120,000 characters that Trimtab edits.' : undefined)
  const { denied } = planControl(facts, () => ({ steps: [{ verb: 'patch', object, edits: { '/any': true } }] }))
  const users = isConfig(object) ? findConfigUsers(facts, object).users : []
  return {
    object: refOf(object),
    yaml,
    edit: { off, denied },
    users: users.map((user) => ({
      workload: refOf(user.workload),
      how: describeUses(user),
      needsRestart: needsRestart(user),
    })),
  }
}

/** The cluster's own schema of the target's kind. It is large, so a page takes it once and unsubscribes. */
export function schemaView(facts: Facts, target: Target): KindSchema {
  const { apiVersion, group, kind } = resolveResource(facts, target)
  const read = facts.path<OpenApiDocument>(`/openapi/v3/${group ? 'apis' : 'api'}/${apiVersion}`)
  return pruneSchema(required(read, `the schema of ${kind}`), kind)
}
