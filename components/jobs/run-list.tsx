import type { ReactNode } from 'react'
import { LogsLink } from '@/components/logs/logs-link'
import { Badge } from '@/components/ui/badge'
import { type AnyHealth, HealthMark } from '@/components/ui/health'
import { Card } from '@/components/ui/section'
import { Age } from '@/components/ui/time'
import type { RunView } from '@/lib/core/features/jobs/jobs-view'
import { formatDuration } from '@/lib/core/model/duration'
import { capitalised } from '@/lib/core/model/words'

const HEALTHS: Record<RunView['state'], AnyHealth> = {
  running: 'progressing',
  suspended: 'stopped',
  succeeded: 'ok',
  failed: 'failing',
}

function Run({
  run: { job, state, manual, startedAt, endedAt, cause, failure, hasPods },
}: {
  run: RunView
}): ReactNode {
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-1 px-4 py-2">
      <span className="w-24 shrink-0">
        <HealthMark health={HEALTHS[state]}>{capitalised(state)}</HealthMark>
      </span>
      <span className="min-w-40 flex-1 wrap-anywhere">
        {job.name} {manual && <Badge>By hand</Badge>}
      </span>
      <span className="text-muted tabular-nums">
        <Age at={startedAt} ago />
        {startedAt && endedAt && `, took ${formatDuration(endedAt - startedAt)}`}
      </span>
      <span className="ml-auto flex w-20 justify-end text-xs text-muted">
        {hasPods ? <LogsLink of={job} small /> : 'No logs'}
      </span>
      {(cause ?? failure) && (
        <p className="w-full wrap-anywhere sm:pl-28">
          {cause} <span className="text-muted">{failure}</span>
        </p>
      )}
    </li>
  )
}

export function RunList({ runs }: { runs: RunView[] | undefined }): ReactNode {
  if (!runs?.length) {
    return (
      <Card className="px-4 py-3 text-muted">{runs ? 'The cluster keeps no run.' : 'Its Jobs cannot be listed.'}</Card>
    )
  }
  return (
    <Card>
      <ol className="divide-y">
        {runs.map((run) => (
          <Run key={run.job.name} run={run} />
        ))}
      </ol>
    </Card>
  )
}
