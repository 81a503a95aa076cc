import clsx from 'clsx'
import { CircleAlert, CircleHelp, Lock, LockOpen } from 'lucide-react'
import type { ReactNode } from 'react'
import type { CertificateStatus } from '@/lib/core/features/exposure/certificate-status'
import type { EntryView } from '@/lib/core/features/exposure/entry-view'

const TERMINATIONS = {
  edge: 'TLS ends here',
  reencrypt: 'TLS ends here and starts again',
  passthrough: 'TLS passes through',
}

const LOOKS = {
  plain: { Icon: LockOpen, label: undefined },
  sound: { Icon: Lock, label: 'Valid certificate' },
  unknown: { Icon: CircleHelp, label: 'Unchecked certificate' },
  faulty: { Icon: CircleAlert, label: 'Faulty certificate' },
}

export function isFaulty({ state }: CertificateStatus): boolean {
  return !['valid', 'expiring', 'unknown'].includes(state)
}

function describe({ state, message, hosts = [], notAfter, issuer, selfSigned }: CertificateStatus): string {
  if (state !== 'valid' && state !== 'expiring') return message ?? ''
  return `For ${hosts.join(', ')}, until ${notAfter?.slice(0, 10)}, ${selfSigned ? 'self-signed' : `from ${issuer}`}`
}

/** How an entry point treats TLS. Only certificates that were read and found sound get the padlock. */
export function TlsLines({ entry: { tls, certificates } }: { entry: EntryView }): ReactNode {
  const unchecked = certificates.length === 0 || certificates.some(({ state }) => state === 'unknown')
  const look = !tls ? 'plain' : certificates.some(isFaulty) ? 'faulty' : unchecked ? 'unknown' : 'sound'
  const { Icon, label } = LOOKS[look]
  return (
    <div className="flex gap-1.5 text-xs text-muted">
      <Icon
        {...(label ? { role: 'img', 'aria-label': label } : { 'aria-hidden': true })}
        className={clsx('mt-0.5 size-3 shrink-0', look === 'faulty' && 'text-bad')}
      />
      <div className="min-w-0 wrap-anywhere">
        <p>{tls ? `${TERMINATIONS[tls.termination]}, with ${tls.certificate}` : 'Plain HTTP, no TLS'}</p>
        {certificates.map((status, index) => (
          <p key={index} className={clsx(isFaulty(status) && 'text-bad', status.state === 'expiring' && 'text-warn')}>
            {status.state === 'expiring' && 'Expires soon. '}
            {describe(status)}
          </p>
        ))}
      </div>
    </div>
  )
}
