'use client'

import clsx from 'clsx'
import { type LucideIcon, Search } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { setQuery, useQuery } from '@/lib/client/use-query'
import { Input } from './fields'

interface Props {
  /** The name in the URL's query that holds its text. */
  name?: string
  label: string
  placeholder?: string
  icon?: LucideIcon
  invalid?: boolean
  className?: string
}

export function SearchBox({
  name = 'q',
  label,
  placeholder = label,
  icon: Icon = Search,
  invalid,
  className,
}: Props): ReactNode {
  const inUrl = useQuery()[name] ?? ''
  // The URL follows a moment after each key, so while someone types, the box is the truth.
  const [typed, setTyped] = useState<string>()
  return (
    <div className={clsx('relative min-w-0', className ?? 'w-full sm:w-56')}>
      <Icon aria-hidden className="pointer-events-none absolute top-[9px] left-2.5 size-3.5 text-muted" />
      <Input
        type="search"
        name={name}
        aria-label={label}
        aria-invalid={invalid || undefined}
        placeholder={placeholder}
        maxLength={1000}
        value={typed ?? inUrl}
        onChange={({ target }) => {
          setTyped(target.value)
          setQuery({ [name]: target.value })
        }}
        onBlur={() => setTyped(undefined)}
        className="w-full pl-8"
      />
    </div>
  )
}
