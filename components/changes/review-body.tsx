import type { ReactNode } from 'react'
import { CodeBlock } from '@/components/ui/code-block'
import { Disclosure } from '@/components/ui/disclosure'
import { Checkbox } from '@/components/ui/fields'
import { Notice } from '@/components/ui/notice'
import type { Warning } from '@/lib/core/model/plan'
import type { Review } from '@/lib/core/model/review'
import { OwnerChain } from './owner-chain'
import { StepList } from './step-list'

/** Consent is to these very words: if they change, it is asked for again. */
export function consentKey({ code, message }: Warning): string {
  return `${code} ${message}`
}

interface Props {
  review: Pick<Review, 'owners' | 'steps' | 'warnings' | 'effects' | 'commands'>
  /** Leave it out to show warnings without asking. */
  consent?: { given: string[]; onChange(given: string[]): void }
}

function WarningNotice({ warning, consent }: { warning: Warning } & Pick<Props, 'consent'>): ReactNode {
  const key = consentKey(warning)
  const others = consent?.given.filter((other) => other !== key) ?? []
  return (
    <Notice tone="warn">
      <div className="flex flex-col gap-1.5">
        <p>{warning.message}</p>
        {warning.snippet && <CodeBlock text={warning.snippet} label="snippet" />}
        {warning.needsConsent && consent && (
          <Checkbox
            checked={consent.given.includes(key)}
            onChange={({ target }) => consent.onChange(target.checked ? [...others, key] : others)}
            className="font-medium"
          >
            I accept this<span className="sr-only">: {warning.message}</span>
          </Checkbox>
        )}
      </div>
    </Notice>
  )
}

/** All that a review says, below its sentence. The history shows the same. */
export function ReviewBody({ review: { owners, steps, warnings, effects, commands }, consent }: Props): ReactNode {
  return (
    <>
      <OwnerChain owners={owners} />
      <StepList steps={steps} />
      {effects.length > 0 && (
        <ul aria-label="Side effects" className="list-disc pl-5 text-muted wrap-anywhere">
          {effects.map((effect) => (
            <li key={effect}>{effect}</li>
          ))}
        </ul>
      )}
      {warnings.map((warning) => (
        <WarningNotice key={consentKey(warning)} warning={warning} consent={consent} />
      ))}
      {commands.length > 0 && (
        <Disclosure summary="The same with kubectl">
          <CodeBlock text={commands.join('\n')} label="kubectl commands" />
        </Disclosure>
      )}
    </>
  )
}
