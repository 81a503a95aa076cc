// Every way into Trimtab, found in the source, so that a table of them cannot miss a new one.
import { readdirSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { VIEWS } from '@/lib/core/registry'
import { topicSchema } from '../../lib/core/live/topics'

const fromRoot = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url))

/** The built server actions: their ids by name. */
export function actionIds(): Record<string, string> {
  const { node } = JSON.parse(readFileSync(fromRoot('dist/.next/server/server-reference-manifest.json'), 'utf8'))
  return Object.fromEntries(Object.entries<any>(node).map(([id, { exportedName }]) => [exportedName, id]))
}

function entrancesOf(file: string) {
  const path = `/${file}`.replaceAll('\\', '/').replace(/\/\(\w+\)|\/[^/]+$/g, '') || '/'
  if (/\bpage\.tsx$/.test(file)) return [`page ${path}`]
  if (!/\broute\.tsx?$/.test(file)) return []
  const methods = readFileSync(fromRoot(`app/${file}`), 'utf8').match(/\b(GET|HEAD|POST|PUT|PATCH|DELETE)\b(?!')/g)
  return [...new Set(methods)].map((method) => `${method} ${path}`)
}

export function entrances() {
  return [
    ...readdirSync(fromRoot('app'), { recursive: true, encoding: 'utf8' }).flatMap(entrancesOf),
    ...Object.keys(actionIds()).map((name) => `action ${name}`),
    ...topicSchema.options.flatMap(({ shape }) => (shape.type.value === 'view' ? [] : `topic ${shape.type.value}`)),
    ...Object.keys(VIEWS).map((name) => `view ${name}`),
  ]
}
