import { historyCsv } from '@/lib/core/features/changes/history-csv'
import { changeMatcher } from '@/lib/core/live/change-filter'
import { changeFilter } from '@/lib/core/live/topics'
import { engine } from '@/lib/server/engine'
import { namespaceFilter, operation } from './operation'

export const getHistoryCsv = operation({
  method: 'GET',
  path: '/changes/export',
  summary: 'Export the history as CSV, newest first',
  query: {
    namespace: namespaceFilter,
    state: changeFilter.state,
    q: changeFilter.text.describe('Words that each change must hold.'),
  },
  reply: 'text/csv',
  async handle({ caller, query: { namespace, state, q } }) {
    const { changes } = await engine().listChanges(caller, changeMatcher({ namespace, state, text: q }))
    const headers = {
      'content-type': 'text/csv; charset=utf-8',
      'content-disposition': 'attachment; filename="trimtab-changes.csv"',
      'cache-control': 'no-store',
    }
    return new Response(historyCsv(changes), { headers })
  },
})
