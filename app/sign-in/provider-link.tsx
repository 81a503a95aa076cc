import type { ReactNode } from 'react'
import { buttonClass } from '@/components/ui/button'
import { Notice } from '@/components/ui/notice'

interface Props {
  back: string
  issuer?: string
  sandbox: boolean
  /** Have the provider ask who this is, even if it remembers. */
  afresh: boolean
}

export function ProviderLink({ back, issuer, sandbox, afresh }: Props): ReactNode {
  if (!issuer) {
    return (
      <Notice tone="warn">
        Nobody can sign in until an administrator sets <code className="whitespace-nowrap">--oidc-issuer</code>. Scripts
        can send a Kubernetes token.
      </Notice>
    )
  }
  const query = new URLSearchParams({ next: back, ...(afresh && { afresh: 'true' }) })
  return (
    <>
      <p className="text-muted wrap-anywhere">
        {sandbox ? 'This is the sandbox, so there is no password.' : `Use your account at ${new URL(issuer).host}.`} You
        will see and change only what your role in the cluster allows.
      </p>
      <a href={`/auth/sign-in?${query}`} className={buttonClass({ variant: 'primary' })}>
        {sandbox ? 'Sign in with an example role' : 'Sign in'}
      </a>
    </>
  )
}
