export const POD_SORTS = ['namespace', 'name', 'ready', 'status', 'restarts', 'age', 'node'] as const
export type PodSort = (typeof POD_SORTS)[number]
