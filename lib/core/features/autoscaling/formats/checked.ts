import type { z } from 'zod'
import { badFile } from '@/lib/core/model/files'
import { type Autoscaler, autoscalerSchema, compact } from '@/lib/core/features/autoscaling/spec'
import type { Warning } from '@/lib/core/model/plan'
import { isProblem, parseInput } from '@/lib/core/model/problem'

export interface Imported {
  autoscalers: Autoscaler[]
  warnings: Warning[]
}

/** Validates part of a file, naming the line of the field at fault. */
export function checked<T>(schema: z.ZodType<T>, value: unknown, lineOf: (path: string[]) => number | undefined): T {
  try {
    return compact(parseInput(schema, value))
  } catch (error) {
    if (!isProblem(error)) throw error
    throw badFile(lineOf(error.field?.split('.') ?? []), error.message, error.field)
  }
}

const BOOKKEEPING = /^(kubectl\.kubernetes\.io\/last-applied-configuration|autoscaling\.alpha\.kubernetes\.io\/.*)$/

/** As autoscaling/v2, without the annotations that kubectl and the API server keep for themselves. */
export function portable(autoscaler: Autoscaler): Autoscaler {
  const kept = Object.entries(autoscaler.metadata.annotations ?? {}).filter(([key]) => !BOOKKEEPING.test(key))
  const metadata = { ...autoscaler.metadata, annotations: kept.length > 0 ? Object.fromEntries(kept) : undefined }
  return compact({ ...autoscaler, apiVersion: 'autoscaling/v2', metadata })
}

export function checkedAutoscaler(value: unknown, lineOf: (path: string[]) => number | undefined): Autoscaler {
  return portable(checked(autoscalerSchema, value, lineOf))
}
