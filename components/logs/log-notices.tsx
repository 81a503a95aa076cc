import type { ReactNode } from 'react'
import { Notice } from '@/components/ui/notice'
import { LOG_LIMITS } from '@/lib/core/features/logs/log-wire'
import { counted, listed } from '@/lib/core/model/words'
import type { Logs } from './use-logs'

function figure(count: number): string {
  return count.toLocaleString('en')
}

/** All that the viewer is not showing, and why. */
export function LogNotices({ logs: { lost, status, error, lines } }: { logs: Logs }): ReactNode {
  const { containers, linesPerSecond, lineLength, kept } = LOG_LIMITS
  const unread = status?.following.filter(({ problem }) => problem) ?? []
  const losses = [
    lost.dropped > 0 && `${counted(lost.dropped, 'line')} dropped (over ${linesPerSecond} a second)`,
    lost.cut > 0 && `${counted(lost.cut, 'line')} cut at ${figure(lineLength)} characters`,
    lost.scrolledOff > 0 && `only the last ${figure(kept)} lines kept`,
  ].filter((loss) => loss !== false)
  const notices = [
    error && lines.length > 0 && error.message,
    unread[0] && `Cannot read ${counted(unread.length, 'container')}, such as ${unread[0].pod}: ${unread[0].problem}`,
    status?.omitted &&
      `${counted(status.omitted, 'container')} left out: the limit is ${containers}. Choose a container, or open one pod.`,
    losses.length > 0 && `Not everything is shown: ${listed(losses)}.`,
  ].filter(Boolean)
  return (
    notices.length > 0 && (
      <Notice tone="warn" className="text-xs leading-5">
        {notices.map((notice, index) => (
          <p key={index}>{notice}</p>
        ))}
      </Notice>
    )
  )
}
