import { z } from 'zod'
import { scheduleInputSchema, scheduleSchema } from '@/lib/core/features/schedules/schedule'
import { parseDuration } from '@/lib/core/model/duration'
import { durationSchema, timeSchema } from '@/lib/core/model/intent'
import { engine } from '@/lib/server/engine'
import { flagSchema, namespaceFilter, operation } from './operation'

export const postSchedule = operation({
  method: 'POST',
  path: '/schedules',
  summary: 'Preview or create a schedule',
  query: {
    dryRun: flagSchema.describe('Say what it would do, and store nothing.'),
    // A query's unescaped plus arrives as a space.
    from: z
      .string()
      .overwrite((text) => text.replace(/ (\d\d:\d\d)$/, '+$1'))
      .pipe(timeSchema)
      .optional()
      .describe('With dryRun: give the transitions after this time.'),
  },
  body: scheduleInputSchema,
  reply: scheduleSchema,
  handle: ({ caller, query: { dryRun, from }, body }) =>
    dryRun
      ? engine().schedules.preview(caller, body, from ? Date.parse(from) : undefined)
      : engine().schedules.save(caller, body),
})

export const getSchedules = operation({
  method: 'GET',
  path: '/schedules',
  summary: 'List schedules',
  query: { namespace: namespaceFilter },
  reply: z.object({ schedules: z.array(scheduleSchema), unreadable: z.array(z.string()) }),
  async handle({ caller, query }) {
    const { schedules, faults } = await engine().schedules.list(caller, query.namespace)
    return { schedules, unreadable: faults }
  },
})

export const getSchedule = operation({
  method: 'GET',
  path: '/schedules/{id}',
  summary: 'Read one schedule',
  reply: scheduleSchema,
  handle: ({ caller, id }) => engine().schedules.get(caller, id),
})

export const putSchedule = operation({
  method: 'PUT',
  path: '/schedules/{id}',
  summary: 'Replace a schedule, which then runs in your name',
  body: scheduleInputSchema,
  reply: scheduleSchema,
  handle: ({ caller, id, body }) => engine().schedules.save(caller, body, id),
})

export const deleteSchedule = operation({
  method: 'DELETE',
  path: '/schedules/{id}',
  summary: 'Wake a schedule’s apps, and delete it',
  reply: scheduleSchema,
  handle: ({ caller, id }) => engine().schedules.remove(caller, id),
})

export const postWake = operation({
  method: 'POST',
  path: '/schedules/{id}/wake',
  summary: 'Wake a schedule’s apps now, for a while',
  body: z.strictObject({ for: durationSchema }),
  reply: scheduleSchema,
  handle: ({ caller, id, body }) => engine().schedules.wake(caller, id, parseDuration(body.for)!),
})
