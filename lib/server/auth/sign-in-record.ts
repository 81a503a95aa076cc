import { z } from 'zod'
import { seal, unseal } from '@/lib/engine/store/seal'
import type { Stored } from '@/lib/engine/store/store'
import type { Grant } from './oidc'

export interface SignIn extends Grant {
  id: string
  endsAt: number
  /** One replica holds the refresh token until then. */
  renewingUntil?: number
}

/** `endsAt` is outside the seal too, so that records sealed with an earlier key still get swept away. */
const recordSchema = z.object({ format: z.number(), endsAt: z.number(), sealed: z.string().optional() })

export function readEnvelope({ text }: Stored): z.infer<typeof recordSchema> | undefined {
  try {
    return recordSchema.parse(JSON.parse(text))
  } catch {
    return undefined
  }
}

export async function sealSignIn(signIn: SignIn): Promise<string> {
  return JSON.stringify({ format: 1, endsAt: signIn.endsAt, sealed: await seal(JSON.stringify(signIn), 'sign-in') })
}

/** Undefined if the record is damaged, of a newer format, sealed with another key, or copied from another's. */
export async function openSignIn(stored: Stored): Promise<SignIn | undefined> {
  const outside = readEnvelope(stored)
  const opened = outside?.format === 1 ? await unseal(outside.sealed ?? '', 'sign-in') : undefined
  const signIn = opened ? (JSON.parse(opened) as SignIn) : undefined
  return signIn?.id === stored.id ? signIn : undefined
}
