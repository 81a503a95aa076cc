import { z } from 'zod'
import { countSchema } from '@/lib/core/features/scaling/slider-range'
import { changeRecordSchema } from '@/lib/core/model/change'
import { holdSchema } from '@/lib/core/model/delivery'
import { consentFields } from '@/lib/core/model/intent'
import { warningSchema } from '@/lib/core/model/plan'
import { refSchema } from '@/lib/core/model/review'
import { namespaceSchema, targetSchema } from '@/lib/core/model/target'
import { nextTransitions, parseLine } from './timetable'

const CRON_RULE = 'Give a cron line of five fields (minute, hour, day, month, weekday), such as 0 20 * * 1-5.'
const CRON_FIELD = /^([\d*,/-]|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC|MON|TUE|WED|THU|FRI|SAT|SUN)+$/
/** A preview walks through each transition of a week. */
const MAX_TIMES_A_DAY = 288

const cronSchema = z
  .string(CRON_RULE)
  .max(200, { message: CRON_RULE, abort: true })
  .overwrite((text) => text.trim().replaceAll(/\s+/g, ' '))
  .superRefine((text, context) => {
    const fields = text.toUpperCase().split(' ')
    if (fields.length !== 5 || !fields.every((field) => CRON_FIELD.test(field))) return context.addIssue(CRON_RULE)
    try {
      parseLine(text)
    } catch {
      context.addIssue(`"${text}" has a number or range that is out of place. ${CRON_RULE}`)
    }
  })

export const timeZoneSchema = z
  .string()
  .trim()
  .max(60)
  .transform((timeZone, context) => {
    try {
      const known = new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone
      // Intl gives the older name of a zone that was renamed.
      return known.toLowerCase() === timeZone.toLowerCase() ? known : timeZone
    } catch {
      context.addIssue(`"${timeZone}" is not a time zone. Give its name, such as Europe/Berlin.`)
      return z.NEVER
    }
  })

export const scheduleInputSchema = z
  .strictObject({
    namespace: namespaceSchema,
    name: z.string().trim().min(1, 'Give the schedule a name.').max(100),
    timeZone: timeZoneSchema,
    sleep: cronSchema,
    wake: cronSchema,
    daysOff: z
      .array(z.string().trim().check(z.iso.date('Give a date such as 2027-01-01.')))
      .max(366)
      .optional()
      .describe('Dates on which it does not wake.'),
    targets: z
      .array(targetSchema.partial({ namespace: true }))
      .min(1, 'Name at least one app, or leave this out for the whole namespace.')
      .max(200)
      .optional()
      .describe('Default: every app of the namespace.'),
    replicas: countSchema.optional().describe('The most pods that each workload keeps at night. Default: stopped.'),
    accept: consentFields.accept,
  })
  .superRefine(
    (input, context) => {
      const refuse = (field: string, message: string): void =>
        context.addIssue({ code: 'custom', path: [field], message })
      if (input.targets?.some(({ namespace = input.namespace }) => namespace !== input.namespace))
        refuse('targets', `A schedule's apps are all in its namespace, ${input.namespace}.`)
      else if (parseLine(input.sleep).times.length > MAX_TIMES_A_DAY)
        refuse('sleep', `This falls more than ${MAX_TIMES_A_DAY} times a day. Give it an hour and a minute.`)
      // Any year will do, but one after a leap day leaves no line without a match behind it.
      else if (nextTransitions(input, Date.UTC(2025, 0), 2).length < 2)
        refuse('wake', 'With these two lines it would never both sleep and wake.')
    },
    { when: ({ issues }) => issues.length === 0 },
  )

export type ScheduleInput = z.output<typeof scheduleInputSchema>

const savingSchema = z.object({ pods: z.number(), cpu: z.number(), memory: z.number() })

/** What is freed at any moment of a night: pods, and the cores and bytes that they request. */
export type Saving = z.infer<typeof savingSchema>

export const definitionSchema = z.object({
  namespace: z.string(),
  name: z.string(),
  timeZone: z.string(),
  sleep: z.string(),
  wake: z.string(),
  daysOff: z.array(z.string()).optional(),
  targets: z.array(refSchema).optional(),
  replicas: z.number().optional(),
  accept: z.array(z.string()).optional(),
})

export type Definition = z.infer<typeof definitionSchema>

const appOutcomeSchema = z.object({
  app: refSchema,
  state: z.enum(['sleeps', 'left', 'blocked']),
  message: z.string().optional(),
  warnings: z.array(warningSchema).optional().describe('In a dry run: what it would need consent to.'),
})

export type AppOutcome = z.infer<typeof appOutcomeSchema>

const standingSchema = definitionSchema.extend({
  id: z.string(),
  cluster: z.string(),
  user: z.string().describe('In whose name it runs.'),
  createdAt: z.iso.datetime(),
  state: z.enum(['awake', 'asleep', 'blocked']),
  message: z.string().optional(),
  awakeUntil: z.iso.datetime().optional(),
  deleting: z.boolean().optional().describe('It goes once its apps are awake.'),
})

/** A schedule as routes and pages show it. */
export const scheduleSchema = standingSchema.extend({
  next: z.array(z.object({ at: z.iso.datetime(), action: z.enum(['sleep', 'wake']) })),
  apps: z.array(appOutcomeSchema).describe('What it has done with each app; in a dry run, what it would do.'),
  savesWeekly: z
    .object({ podHours: z.number(), cpuHours: z.number(), memoryGibHours: z.number() })
    .describe('Over the next seven days, by the counts and requests that it last found.'),
  warnings: z.array(warningSchema),
})

export type Schedule = z.infer<typeof scheduleSchema>

export const scheduleRecordSchema = standingSchema.extend({
  format: z.literal(1),
  /** Sealed, with the definition. */
  delegation: z.string(),
  saving: savingSchema,
  /** It is kept unseen for a while, in case another replica was just putting one of its apps to sleep. */
  deletedAt: z.number().optional(),
})

export type ScheduleRecord = z.infer<typeof scheduleRecordSchema>

const layerSchema = changeRecordSchema
  .pick({ summary: true, subject: true, steps: true, expect: true, undo: true })
  .extend({
    /** The count that it went down to; 0 for a stop. */
    level: z.number(),
    saving: savingSchema,
  })

/** One write that lowered an app, with all that is needed to take it back. */
export type Layer = z.infer<typeof layerSchema>

/** What schedules have done to one app. There is one for each app, so overlapping schedules share it. */
export const sleeperSchema = z.object({
  format: z.literal(1),
  id: z.string(),
  cluster: z.string(),
  app: refSchema,
  uid: z.string().optional(),
  /** The schedule that last dealt with it. Its maker wakes it. */
  schedule: z.string(),
  at: z.number(),
  /** The last is the lowest, and is taken back first. */
  layers: z.array(layerSchema),
  holds: z.array(holdSchema),
  /** The night that has dealt with it, and so leaves it alone if someone starts it. */
  settled: z.object({ level: z.number(), night: z.number() }).optional(),
  /** A change that adds or takes back the last layer, until it is known to have been written. */
  pending: z.object({ change: z.string(), action: z.enum(['sleep', 'wake']) }).optional(),
  /** Why it was left as it is. */
  note: z.string().optional(),
  /** Why it is not as it should be, and when to try again. */
  fault: z.object({ message: z.string(), tries: z.number(), retryAt: z.number() }).optional(),
})

export type Sleeper = z.infer<typeof sleeperSchema>
