import * as autoscalers from './autoscalers'
import * as changes from './changes'
import * as live from './live'
import type { Operation } from './operation'

const MODULES = [live, changes, autoscalers]

/** Every public route, for the OpenAPI document. */
export const OPERATIONS = MODULES.flatMap(Object.values).filter((value): value is Operation => 'handle' in value)
