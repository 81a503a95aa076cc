'use client'

import Link from 'next/link'
import type { ReactNode } from 'react'
import { Field, Select } from '@/components/ui/fields'
import { setQuery, useHref } from '@/lib/client/use-query'

/** The choice lives in the URL, so the picker in the top bar, which also takes a typed name, agrees with it. */
export function NamespaceField({
  namespace,
  names,
  className,
}: {
  namespace: string
  names: string[]
  className?: string
}): ReactNode {
  const hint = (
    <Link
      href={useHref()(`/namespaces/${encodeURIComponent(namespace)}`)}
      prefetch={false}
      target="_blank"
      className="inline-block py-1 underline hover:text-ink"
    >
      Its quota and apps
    </Link>
  )
  return (
    <Field label="Namespace" hint={hint} className={className}>
      {(wiring) => (
        <Select {...wiring} value={namespace} onChange={({ target }) => setQuery({ namespace: target.value })}>
          {[...new Set([...names, namespace])].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      )}
    </Field>
  )
}
