import { Cog, Database, Globe, type LucideIcon, Package, Users, Workflow } from 'lucide-react'
import type { ReactNode } from 'react'
import { Badge } from '@/components/ui/badge'
import { setQuery } from '@/lib/client/use-query'
import type { CatalogueView } from '@/lib/core/features/deploy/namespace-views'

const ICONS = new Map<string, LucideIcon>([
  ['web-app', Globe],
  ['worker', Cog],
  ['awx', Workflow],
  ['noobaa', Database],
  ['team', Users],
])

export function Catalogue({ templates }: Pick<CatalogueView, 'templates'>): ReactNode {
  return (
    <ul aria-label="Templates" className="grid grid-cols-[repeat(auto-fill,minmax(17rem,1fr))] gap-3">
      {templates.map(({ name, title, description, may }) => {
        const Icon = ICONS.get(name) ?? Package
        return (
          <li
            key={name}
            className="relative flex min-w-0 flex-col gap-2 rounded-lg border bg-surface p-4 transition-colors hover:border-accent"
          >
            <div className="flex items-center gap-2.5">
              <Icon aria-hidden className="size-8 shrink-0 rounded-md bg-accent-soft p-2 text-accent" />
              {/* The button's ::after makes the whole card a target. */}
              <button
                type="button"
                onClick={() => setQuery({ template: name }, { push: true })}
                className="min-w-0 text-left text-[15px] font-semibold wrap-anywhere after:absolute after:inset-0"
              >
                {title}
              </button>
              {may === 'see' && <Badge className="ml-auto shrink-0">By request</Badge>}
            </div>
            <p className="text-muted wrap-anywhere">{description}</p>
          </li>
        )
      })}
    </ul>
  )
}
