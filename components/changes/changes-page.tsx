'use client'

import { Download } from 'lucide-react'
import type { ReactNode } from 'react'
import { SetsLink } from '@/components/sets/sets-link'
import { FullPage } from '@/components/shell/full-page'
import { buttonClass } from '@/components/ui/button'
import { Select } from '@/components/ui/fields'
import { SearchBox } from '@/components/ui/search-box'
import { PageTitle } from '@/components/ui/section'
import { setQuery, useHref, useQuery } from '@/lib/client/use-query'
import { changesTopic } from '@/lib/core/live/page-topics'
import { CHANGE_STATES } from '@/lib/core/model/progress'
import { capitalised } from '@/lib/core/model/words'
import { ChangeTable } from './change-table'
import { ALL } from '@/lib/core/live/wire'
import { usePortal } from '@/lib/client/portal'

export function ChangesPage(): ReactNode {
  const topic = changesTopic(useQuery())
  const href = useHref()
  const download = usePortal().cluster !== ALL && (
    <a download href={href('/api/v1/changes/export', { q: topic.text, state: topic.state })} className={buttonClass()}>
      <Download aria-hidden className="size-3.5" /> Export CSV
    </a>
  )
  return (
    <FullPage>
      <PageTitle
        actions={
          <>
            <SetsLink />
            {download}
          </>
        }
      >
        Changes
      </PageTitle>
      <div className="flex flex-wrap gap-2">
        <SearchBox
          label="Filter changes"
          placeholder="Filter by app, person or reason"
          className="min-w-40 flex-1 sm:max-w-72"
        />
        <Select
          aria-label="State"
          value={topic.state ?? ''}
          onChange={({ target }) => setQuery({ state: target.value })}
        >
          <option value="">Any state</option>
          {CHANGE_STATES.map((state) => (
            <option key={state} value={state}>
              {capitalised(state)}
            </option>
          ))}
        </Select>
      </div>
      <ChangeTable topic={topic} className="min-h-0 flex-1" />
    </FullPage>
  )
}
