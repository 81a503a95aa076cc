'use client'

import { type ReactNode, useState } from 'react'
import { Select } from '@/components/ui/fields'
import type { ObjectRef } from '@/lib/core/model/objects'
import type { Review, Via } from '@/lib/core/model/review'

export interface Way {
  via?: Via
  into?: ObjectRef
}

interface Props {
  review?: Review
  way: Way
  onChange(way: Way): void
}

const QUIET = 'h-6! text-xs'

/** Through what a change is made. Nothing, where there is no choice. */
export function ViaChoice({ review, way, onChange }: Props): ReactNode {
  // A way that is refused has no review, and the others must stay on offer.
  const [last, setLast] = useState(review)
  if (review && review !== last) setLast(review)
  if (!last) return null
  const { via, homes, owners, whyNotGit } = last
  if (homes) {
    const chosen = homes.findIndex(({ holder }) => JSON.stringify(holder) === JSON.stringify(way.into))
    return (
      <Select
        aria-label="Through what"
        value={chosen}
        onChange={({ target }) => onChange({ into: homes[Number(target.value)]?.holder })}
        className={QUIET}
      >
        <option value={-1}>Live only</option>
        {homes.map(({ name }, index) => (
          <option key={index} value={index}>{`In Git, for ${name}`}</option>
        ))}
      </Select>
    )
  }
  if (!via && !way.via) return null
  const isPlainRelease =
    owners.some(({ kind }) => kind === 'Helm release') && !owners.some(({ kind }) => /^(Argo CD|Flux) /.test(kind))
  return (
    <Select
      aria-label="Through what"
      title={whyNotGit}
      value={way.via ?? via}
      onChange={({ target }) => onChange({ via: target.value as Via })}
      className={QUIET}
    >
      <option value="git">{isPlainRelease ? 'Through Helm' : 'Through Git'}</option>
      {!isPlainRelease && <option value="both">Live now, and in Git</option>}
      <option value="live">Live only</option>
    </Select>
  )
}
