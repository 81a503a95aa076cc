import type { Metadata } from 'next'
import Image from 'next/image'
import type { ReactNode } from 'react'
import { Notice } from '@/components/ui/notice'
import { settings } from '@/lib/engine/runtime/settings'
import { unseal } from '@/lib/engine/store/seal'
import { wayBack } from '@/lib/server/auth/way-back'
import { ProviderLink } from './provider-link'
import { TokenForm } from './token-form'

export const metadata: Metadata = { title: 'Sign in' }

const PROBLEMS = new Map([
  ['wrong-token', 'That is not the token of this Trimtab. Each start makes a new one.'],
  ['sign-in-expired', 'Your sign-in has expired.'],
])

type Query = Partial<Record<'next' | 'problem' | 'message' | 'left', string | string[]>>

export default async function SignInPage({ searchParams }: { searchParams: Promise<Query> }): Promise<ReactNode> {
  const { next, problem, message, left } = await searchParams
  const { team, oidcIssuer, sandbox } = settings()
  const trouble = team && message ? await unseal(String(message), 'message') : PROBLEMS.get(String(problem))
  return (
    <main className="mx-auto flex min-h-dvh max-w-sm flex-col justify-center gap-4 px-4 pt-8 pb-28">
      <Image src="/logo.svg" alt="" width={36} height={36} loading="eager" />
      <h1 className="text-lg font-semibold">Sign in to Trimtab</h1>
      {left !== undefined && <Notice>You have signed out.</Notice>}
      {trouble && <Notice tone="bad">{trouble}</Notice>}
      {team ? (
        <ProviderLink back={wayBack(next)} issuer={oidcIssuer} sandbox={sandbox} afresh={left !== undefined} />
      ) : (
        <TokenForm back={wayBack(next)} />
      )}
    </main>
  )
}
