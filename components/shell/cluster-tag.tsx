'use client'

import clsx from 'clsx'
import type { ReactNode } from 'react'
import { usePortal } from '@/lib/client/portal'
import { ALL } from '@/lib/core/live/wire'

/** Each cluster keeps a colour of its own. Red is for production alone. */
export function useClusterColour(): string {
  const { cluster, production } = usePortal()
  if (cluster === ALL) return 'var(--color-muted)'
  const hue = [...cluster].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0) * 47) % 263, 0)
  return production.includes(cluster) ? 'var(--color-bad)' : `oklch(0.66 0.16 ${70 + hue})`
}

export function ClusterDot(): ReactNode {
  return <span aria-hidden className="size-2.5 shrink-0 rounded-sm" style={{ background: useClusterColour() }} />
}

/** The cluster that this part of the page is in. */
export function ClusterTag({ className }: { className?: string }): ReactNode {
  const { cluster } = usePortal()
  return (
    <span
      title={cluster}
      className={clsx('inline-flex max-w-full items-center gap-1.5 align-middle text-xs text-muted', className)}
    >
      <ClusterDot />
      <span className="truncate">{cluster}</span>
    </span>
  )
}

/** The tag, where the page is of all clusters. */
export function RowCluster(): ReactNode {
  return usePortal().pageCluster === ALL && <ClusterTag className="mr-2" />
}
