import type { ReactNode } from 'react'
import { Badge } from '@/components/ui/badge'
import type { Source } from '@/lib/core/features/usage/usage'

export function SourceNote({ source }: { source: Source }): ReactNode {
  if (source.synthetic) return <Badge tone="warn">Synthetic history</Badge>
  return <span className="wrap-anywhere">From {source.name}</span>
}
