import { Registry } from 'prom-client'
import { singleton } from './singleton'

/** Served at /metrics. Make each metric inside `singleton`, and put no user's or object's name in a label. */
export const registry = singleton('metrics', () => new Registry())
