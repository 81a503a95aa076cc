import clsx from 'clsx'
import { scaleLinear } from 'd3-scale'
import type { ReactNode } from 'react'
import type { Advice, Outcome } from '@/lib/core/features/advice/advice'
import { span } from '@/lib/core/features/autoscaling/words'
import { capitalised } from '@/lib/core/model/words'

const [WIDTH, HEIGHT, LEFT, BOTTOM] = [340, 200, 52, 166]

/** Cost against overload. Down and to the left is better. */
export function CostChart({ advice: { current, options }, chosen }: { advice: Advice; chosen?: string }): ReactNode {
  const all: (Outcome & { name: string })[] = [{ ...current, name: 'today' }, ...options]
  const unit = current.cost || Math.max(...all.map(({ cost }) => cost)) || 1
  const x = scaleLinear([0, Math.max(...all.map(({ cost }) => cost / unit)) * 1.1 || 1], [LEFT, WIDTH - 16])
  const worst = Math.max(...all.map(({ overloadedSeconds }) => overloadedSeconds))
  const y = scaleLinear([0, worst || 1], [BOTTOM - 8, 64])
  return (
    <svg
      role="img"
      aria-label="Cost against overload"
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      className="w-full max-w-sm text-[11px]"
    >
      <text y={12} className="fill-ink font-medium">
        Time overloaded
      </text>
      {[...new Set([0, worst])].map((seconds) => (
        <g key={seconds} transform={`translate(0,${y(seconds)})`}>
          <line x1={LEFT} x2={WIDTH} className="stroke-line" />
          <text x={LEFT - 6} dy="0.32em" textAnchor="end" className="fill-muted">
            {seconds ? span(seconds).split(' ').slice(0, 2).join(' ') : 'never'}
          </text>
        </g>
      ))}
      {x.ticks(4).map((share) => (
        <text key={share} x={x(share)} y={BOTTOM + 12} textAnchor="middle" className="fill-muted">
          {Math.round(share * 100)}%
        </text>
      ))}
      <text x={WIDTH} y={HEIGHT - 4} textAnchor="end" className="fill-ink font-medium">
        {current.cost ? 'Cost, against today' : 'Cost, against the dearest'}
      </text>
      {all.map(({ name, cost, overloadedSeconds }, index) => {
        // Points often lie close together, so each label has its own height.
        const lift = 10 + 13 * index
        return (
          <g
            key={name}
            transform={`translate(${x(cost / unit)},${y(overloadedSeconds)})`}
            className={clsx('fill-current', name === chosen ? 'font-medium text-accent' : 'text-muted')}
          >
            <line y2={-lift} className="stroke-current opacity-40" />
            <circle r={name === chosen ? 5 : 3.5} />
            <text x={-3} y={-lift + 3} textAnchor="end">
              {capitalised(name)}
            </text>
          </g>
        )
      })}
    </svg>
  )
}
