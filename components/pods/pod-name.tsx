import type { ReactNode } from 'react'

const KEPT = 5

/** Where room is short, the middle goes: the end of a pod's name is what tells it from its siblings. */
export function PodName({ name }: { name: string }): ReactNode {
  // Inline, so that the name is copied and searched as one word.
  return (
    <span className="whitespace-nowrap">
      <span className="inline-block max-w-[calc(100%-5ch)] truncate align-top">{name.slice(0, -KEPT)}</span>
      {name.slice(-KEPT)}
    </span>
  )
}
