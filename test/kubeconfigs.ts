import { readFileSync, writeFileSync } from 'node:fs'
import { parse, stringify } from 'yaml'

/** Writes one kubeconfig with a context for each of these files. The first is the current one. */
export function joinKubeconfigs(file: string, parts: Record<string, string>) {
  const all = Object.entries(parts).map(([name, path]) => ({ name, ...parse(readFileSync(path, 'utf8')) }))
  const joined = {
    'current-context': all[0].name,
    clusters: all.map(({ name, clusters }) => ({ ...clusters[0], name })),
    users: all.map(({ name, users }) => ({ ...users[0], name })),
    contexts: all.map(({ name, contexts }) => ({
      name,
      context: { ...contexts[0].context, cluster: name, user: name },
    })),
  }
  writeFileSync(file, stringify(joined))
  return file
}
