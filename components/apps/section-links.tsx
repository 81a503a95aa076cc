import clsx from 'clsx'
import type { ReactNode } from 'react'

/** Each section decides whether it applies to an app, so the stylesheet hides the links to those that are absent. */
const SECTIONS = {
  Pods: '',
  Exposure: 'group-not-has-[#exposure]/app:hidden',
  Autoscaling: 'group-not-has-[#autoscaling]/app:hidden',
  Release: 'group-not-has-[#release]/app:hidden',
  Settings: 'group-not-has-[#settings]/app:hidden',
  Events: '',
  History: '',
}

export function SectionLinks({ className }: { className: string }): ReactNode {
  return (
    <nav aria-label="On this page" className={clsx('flex flex-wrap', className)}>
      {Object.entries(SECTIONS).map(([title, ifAbsent]) => (
        <a
          key={title}
          href={`#${title.toLowerCase()}`}
          className={clsx('rounded-md px-1.5 py-1 text-xs hover:bg-raised hover:text-ink sm:px-2', ifAbsent)}
        >
          {title}
        </a>
      ))}
    </nav>
  )
}
