import * as changes from './changes'
import type { Operation } from './operation'

const MODULES = [changes]

/** Every public route, for the OpenAPI document. */
export const OPERATIONS = MODULES.flatMap(Object.values).filter((value): value is Operation => 'handle' in value)
