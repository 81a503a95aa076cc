import { resume, runNow, suspend } from '@/lib/core/features/jobs/intents'
import { jobsView } from '@/lib/core/features/jobs/jobs-view'
import { abort, promote } from '@/lib/core/features/rollouts/intents'
import { rolloutView } from '@/lib/core/features/rollouts/rollout-view'
import { jobs } from '@/lib/core/owners/jobs'
import { z } from 'zod'
import { LONE_APP_KINDS } from '@/lib/core/features/apps/app'
import { autoscalingView } from '@/lib/core/features/autoscaling/autoscaling-view'
import { autoscale } from '@/lib/core/features/autoscaling/intents'
import { metricNames } from '@/lib/core/features/autoscaling/metric-names'
import { configureIntent } from '@/lib/core/features/deploy/configure'
import { webApp, worker } from '@/lib/core/features/deploy/container-apps'
import { editQuota } from '@/lib/core/features/deploy/edit-quota'
import { deployIntent, remove } from '@/lib/core/features/deploy/intents'
import { catalogueView, namespaceView } from '@/lib/core/features/deploy/namespace-views'
import { planRelease } from '@/lib/core/features/deploy/plan-release'
import { releaseFields } from '@/lib/core/features/deploy/release-fields'
import { envView, releaseView } from '@/lib/core/features/deploy/release-view'
import { team } from '@/lib/core/features/deploy/team'
import type { Template } from '@/lib/core/features/deploy/template'
import { diagnosisView } from '@/lib/core/features/diagnosis/diagnosis-view'
import { podView } from '@/lib/core/features/diagnosis/pod-view'
import { edit } from '@/lib/core/features/edit/edit'
import { revert } from '@/lib/core/features/edit/revert'
import { objectsView, schemaView, yamlView } from '@/lib/core/features/edit/views'
import { eventsView } from '@/lib/core/features/events/events-view'
import { annotate } from '@/lib/core/features/exposure/annotate'
import { deleteService } from '@/lib/core/features/exposure/delete-service'
import { exposureView } from '@/lib/core/features/exposure/exposure-view'
import { entryPoint, serviceType } from '@/lib/core/features/exposure/intents'
import { certificateChoices, setCertificate } from '@/lib/core/features/exposure/set-certificate'
import { logSources } from '@/lib/core/features/logs/log-sources'
import { mapView } from '@/lib/core/features/map/map-view'
import { deletePod } from '@/lib/core/features/pods/delete-pod'
import { dialsView } from '@/lib/core/features/sandbox/dials-view'
import { scale, start, stop } from '@/lib/core/features/scaling/intents'
import { restart } from '@/lib/core/features/scaling/restart'
import { scalingView } from '@/lib/core/features/scaling/scaling-view'
import { debug } from '@/lib/core/features/terminal/debug'
import { terminalView } from '@/lib/core/features/terminal/terminal-view'
import { HTTP_ROUTE, INGRESS, ROUTE } from '@/lib/core/model/entry-kinds'
import type { Facts } from '@/lib/core/model/facts'
import { commonFields, consentFields, type IntentDefinition } from '@/lib/core/model/intent'
import { ENDPOINTS, EVENT, HPA, type Kind, POD, QUOTA, SERVICE } from '@/lib/core/model/kinds'
import { appKinds, type Owner } from '@/lib/core/model/owner'
import type { Target } from '@/lib/core/model/target'
import { argoCd } from '@/lib/core/owners/argo-cd'
import { argoCdSync } from '@/lib/core/owners/argo-cd-sync'
import { awx } from '@/lib/core/owners/awx/awx'
import { awxSettingFields, planAwxSettings } from '@/lib/core/owners/awx/configure'
import { settingsView } from '@/lib/core/owners/awx/settings-view'
import { awxTemplate } from '@/lib/core/owners/awx/template'
import { tower } from '@/lib/core/owners/awx/tower'
import { CATALOGUE } from '@/lib/core/owners/declared/catalogue'
import { teachingView, tryCount } from '@/lib/core/owners/declared/teaching'
import { flux } from '@/lib/core/owners/flux'
import { fluxSync } from '@/lib/core/owners/flux-sync'
import { helm } from '@/lib/core/owners/helm'
import { hpa } from '@/lib/core/owners/hpa'
import { ingress } from '@/lib/core/owners/ingress'
import { keda } from '@/lib/core/owners/keda'
import { noobaa } from '@/lib/core/owners/noobaa/noobaa'
import { noobaaTemplate } from '@/lib/core/owners/noobaa/template'
import { argoRollouts, flagger } from '@/lib/core/owners/progressive-delivery'
import { terraform } from '@/lib/core/owners/terraform'
import { profileView } from '@/lib/core/features/promotion/profile'

/** In the order they are asked. */
export const OWNERS: readonly Owner[] = [
  jobs,
  // Operators
  awx,
  tower,
  noobaa,
  ingress,
  ...CATALOGUE,
  argoRollouts,
  flagger,
  // Autoscalers: KEDA owns its HPA
  keda,
  hpa,
  // Outside the cluster
  argoCd,
  argoCdSync,
  flux,
  fluxSync,
  helm,
  terraform,
]

export const TEMPLATES: Template[] = [webApp, worker, awxTemplate, noobaaTemplate, team]

/** All that shared watches read. In team mode the portal's account needs get, list and watch on these, but for the kinds of owner files. */
export function watchedKinds(owners = OWNERS): Kind[] {
  const apps = appKinds({ owners }).map(({ kind }) => kind)
  const network = [SERVICE, ENDPOINTS, INGRESS, ROUTE, HTTP_ROUTE]
  return [POD, ...LONE_APP_KINDS, ...apps, ...network, HPA, ...owners.flatMap(({ reads = [] }) => reads), QUOTA, EVENT]
}

const DEFINITIONS = {
  scale,
  stop,
  start,
  restart,
  suspend,
  resume,
  'run-now': runNow,
  promote,
  abort,
  autoscale,
  'try-count': tryCount,
  'delete-pod': deletePod,
  debug,
  'service-type': serviceType,
  'entry-point': entryPoint,
  configure: configureIntent(z.strictObject({ ...awxSettingFields, ...releaseFields }), [planAwxSettings, planRelease]),
  deploy: deployIntent(TEMPLATES),
  remove,
  quota: editQuota,
  certificate: setCertificate,
  annotate,
  edit,
  revert,
  'delete-service': deleteService,
}

/** Undo has no definition of its own: it is planned from the record of the change that it takes back. */
const undoSchema = z.strictObject({ type: z.literal('undo'), change: z.string().trim().max(100), ...consentFields })

type Plain = (typeof DEFINITIONS)[keyof typeof DEFINITIONS]['schema'] | typeof undoSchema

const MAX_SET = 200
const PLAIN = [undoSchema, ...Object.values(DEFINITIONS).map(({ schema }) => schema)] as [Plain, ...Plain[]]

function typeRule(...more: string[]): { error: string } {
  return {
    error: `An intent is an object whose type is one of: ${[...Object.keys(DEFINITIONS), 'undo', ...more].join(', ')}.`,
  }
}

export const setSchema = z.strictObject({
  type: z.literal('set'),
  name: z.string('Give the set a name.').trim().min(1, 'Give the set a name.').max(100),
  intents: z
    .array(z.discriminatedUnion('type', PLAIN, typeRule()))
    .min(1, 'A set holds at least one intent.')
    .max(MAX_SET, `A set holds at most ${MAX_SET} intents.`),
  ...consentFields,
})

type Common = z.input<z.ZodObject<typeof commonFields>>
export type Intent = z.output<Plain | typeof setSchema> & Common
/** An intent as a page writes it, before defaults. */
export type IntentInput = z.input<Plain | typeof setSchema> & Common
export type PlannedIntent = Exclude<z.output<Plain>, { type: 'undo' }>

const [FIRST, ...OTHERS] = [...PLAIN, setSchema].map((schema) => (schema as z.ZodObject).safeExtend(commonFields))

export const intentSchema = z.discriminatedUnion(
  'type',
  [FIRST!, ...OTHERS],
  typeRule('set'),
) as z.ZodType as z.ZodType<Intent, IntentInput>

export function findIntent(type: PlannedIntent['type']): IntentDefinition<PlannedIntent> {
  return DEFINITIONS[type] as IntentDefinition<PlannedIntent>
}

function mapPlanned(intent: Intent, map: (planned: PlannedIntent) => PlannedIntent | undefined): Intent {
  if (intent.type === 'set')
    return { ...intent, intents: intent.intents.map((part) => (part.type !== 'undo' && map(part)) || part) }
  return (intent.type !== 'undo' && map(intent)) || intent
}

/** The intent as others may see it. */
export function redactIntent(intent: Intent): Intent {
  return mapPlanned(intent, (planned) => findIntent(planned.type).redact?.(planned))
}

/** The intent with what must not differ when the same change is finished later. */
export function pinDefaults(intent: Intent, now: number): Intent {
  return mapPlanned(intent, (planned) => findIntent(planned.type).pinDefaults?.(planned, now))
}

/** What pages show of one target. The server reads each as the caller, and keeps it live. */
export const VIEWS = {
  scaling: scalingView,
  jobs: jobsView,
  rollout: rolloutView,
  dials: dialsView,
  autoscaling: autoscalingView,
  metricNames,
  exposure: exposureView,
  settings: settingsView,
  release: releaseView,
  env: envView,
  certificates: certificateChoices,
  teaching: teachingView,
  catalogue: catalogueView,
  namespace: namespaceView,
  map: mapView,
  diagnosis: diagnosisView,
  events: eventsView,
  pod: podView,
  terminal: terminalView,
  logSources,
  objects: objectsView,
  yaml: yamlView,
  schema: schemaView,
  profile: profileView,
} satisfies Record<string, (facts: Facts, target: Target) => unknown>

export type ViewName = keyof typeof VIEWS
export type View<Name extends ViewName> = ReturnType<(typeof VIEWS)[Name]>
