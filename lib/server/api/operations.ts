import * as advice from './advice'
import * as autoscalers from './autoscalers'
import * as changes from './changes'
import * as historyExport from './history-export'
import * as live from './live'
import type { Operation } from './operation'
import * as owners from './owners'
import * as requests from './requests'
import * as schedules from './schedules'
import * as sets from './sets'
import * as templates from './templates'
import * as timeline from './timeline'
import * as gateway from './gateway'

const MODULES = [
  live,
  changes,
  historyExport,
  timeline,
  requests,
  schedules,
  sets,
  templates,
  owners,
  autoscalers,
  advice,
  gateway,
]

/** Every public route, for the OpenAPI document. */
export const OPERATIONS = MODULES.flatMap(Object.values).filter((value): value is Operation => 'handle' in value)
