import clsx from 'clsx'
import { GitBranch } from 'lucide-react'
import type { ReactNode } from 'react'
import { Disclosure } from '@/components/ui/disclosure'
import { describePlace } from '@/lib/core/features/sources/source-words'
import type { ReviewStep } from '@/lib/core/model/review'

const MOST_OPEN_LINES = 16
const FILLS: Record<string, string> = { '+': 'bg-ok-soft', '-': 'bg-bad-soft' }

function Lines({ diff }: { diff: string }): ReactNode {
  // The caption stands for the two lines that name the file, and for the first hunk's place.
  const lines = diff.trimEnd().split('\n').slice(3)
  const block = (
    <pre className="font-mono text-xs leading-5 whitespace-pre-wrap wrap-anywhere">
      {lines.map((line, index) => (
        <span key={index} className={clsx('block px-2', FILLS[line[0]!] ?? 'text-muted')}>
          {line.startsWith('@@') ? `line ${/\+(\d+)/.exec(line)?.[1]}` : `${line[0]} ${line.slice(1)}`}
        </span>
      ))}
    </pre>
  )
  if (lines.length <= MOST_OPEN_LINES) return block
  return (
    <div className="px-2 py-1">
      <Disclosure summary={`${lines.length} lines`}>{block}</Disclosure>
    </div>
  )
}

/** The lines that a step changes in Git. `shown` are the files that an earlier step has shown whole. */
export function SourceDiff({ source, shown }: Pick<ReviewStep, 'source'> & { shown: string[] }): ReactNode {
  return source?.files.map((file) => (
    <figure key={file.path} className="mt-1 overflow-hidden rounded-md border">
      <figcaption className="flex flex-wrap justify-between gap-x-3 bg-raised px-2 py-1 font-mono text-xs">
        <span className="min-w-0 wrap-anywhere" title={source.repository}>
          {describePlace(source, file)}
        </span>
        <span className="flex min-w-0 items-center gap-1 text-muted wrap-anywhere">
          <GitBranch role="img" aria-label="Branch" className="size-3 shrink-0" /> {source.branch}
        </span>
      </figcaption>
      {shown.includes(file.diff) ? (
        <p className="px-2 py-1 text-xs text-muted">As above.</p>
      ) : (
        <Lines diff={file.diff} />
      )}
    </figure>
  ))
}
