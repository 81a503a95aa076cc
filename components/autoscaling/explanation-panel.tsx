import clsx from 'clsx'
import { CircleDashed } from 'lucide-react'
import type { ReactNode } from 'react'
import { TONES } from '@/components/ui/tone'
import type { Explanation, Reading } from '@/lib/core/features/autoscaling/explain'

const LOOKS = {
  ok: TONES.ok,
  progressing: { ...TONES.accent, icon: CircleDashed },
  warning: TONES.warn,
  failing: TONES.bad,
}

/** The target is the mark in the middle. */
function Meter({ reading: { label, current, target, ratio = 0 } }: { reading: Reading }): ReactNode {
  return (
    <li className="flex flex-col gap-1.5">
      <p className="flex justify-between gap-3">
        <span className="min-w-0 wrap-anywhere">{label}</span>
        <span className="shrink-0 text-muted tabular-nums">
          <b className="font-medium text-ink">{current ?? 'unknown'}</b> / {target}
        </span>
      </p>
      <div aria-hidden className="relative h-1.5 rounded-full bg-line">
        <div
          className={clsx('h-full rounded-full transition-[width]', ratio > 1.1 ? 'bg-warn' : 'bg-accent')}
          style={{ width: `${Math.min(ratio * 50, 100)}%` }}
        />
        <div className="absolute -inset-y-0.5 left-1/2 w-0.5 rounded-full bg-ink" />
      </div>
    </li>
  )
}

export function ExplanationPanel({
  explanation: { tone, why, holds, readings },
}: {
  explanation: Explanation
}): ReactNode {
  const { icon: Icon, text: colour } = LOOKS[tone]
  return (
    <>
      <div className="flex gap-2">
        <Icon aria-hidden className={clsx('mt-[3px] size-3.5 shrink-0', colour)} />
        <div className="flex min-w-0 flex-col gap-1 wrap-anywhere">
          <p>{why}</p>
          {holds.map(({ text, advice }) => (
            <p key={text} className="text-muted">
              {text} {advice && <span className="text-ink">{advice}</span>}
            </p>
          ))}
        </div>
      </div>
      <ul aria-label="Metrics against their targets" className="flex flex-col gap-3">
        {readings.map((reading, index) => (
          <Meter key={index} reading={reading} />
        ))}
      </ul>
    </>
  )
}
