import { existsSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { OWNERS, TEMPLATES } from '@/lib/core/registry'
import { createEngine, type Engine, type EngineParts } from '@/lib/engine/engine'
import { createNotifier } from '@/lib/engine/notifier'
import { OwnerFiles } from '@/lib/engine/readers/files/owner-files'
import { ownTemplates } from '@/lib/engine/readers/files/template-folder'
import { clusters } from '@/lib/engine/readers/kube/clusters'
import { contextCaller, portalCaller } from '@/lib/engine/readers/kube/context-caller'
import { config, type Config } from '@/lib/engine/runtime/config'
import { settings } from '@/lib/engine/runtime/settings'
import { singleton } from '@/lib/engine/runtime/singleton'
import { seal, unseal } from '@/lib/engine/store/seal'
import { openStore, recordsFolder } from '@/lib/engine/store/store'
import { prometheusSettings } from './prometheus-settings'
import { clusterNames, needsApproval, servedPortal } from './clusters'

export function ownerFiles(): OwnerFiles {
  const { owners, team } = settings()
  return singleton(
    `owners.${recordsFolder()}.${team}.${owners}`,
    () => new OwnerFiles(OWNERS, openStore('owners'), owners),
  )
}

/** The sandbox brings a repository of its own. */
function sourceConfig(): Pick<Config, 'git' | 'charts'> {
  const { git, charts } = config()
  const folder = join(settings().stateDir, 'sandbox', 'git')
  if (!settings().sandbox || !existsSync(folder)) return { git, charts }
  return { git: [...git, { url: `${pathToFileURL(realpathSync(folder)).href}/`, mode: 'push' }], charts }
}

/** The engine's parts, as the settings have them. */
export function partsFromSettings(): EngineParts {
  const portal = portalCaller()
  const files = ownerFiles()
  return {
    openStore,
    sealer: { seal, unseal },
    sources: { config: sourceConfig, origin: () => settings().publicUrl ?? `http://localhost:${settings().port}` },
    known: () => ({
      owners: files.owners(),
      templates() {
        const { templates, faults } = ownTemplates()
        return { templates: [...TEMPLATES, ...templates], faults }
      },
    }),
    // Locally a cluster is not contacted until someone opens it.
    watchers: portal ? clusterNames().map((name) => servedPortal(name)) : [],
    connect: portal ? undefined : (cluster) => contextCaller(clusters(), cluster),
    notify: createNotifier(config().notify, settings().publicUrl),
    prometheus: prometheusSettings,
    needsApproval,
    readOnly: settings().readOnly,
  }
}

/** This process's engine. */
export function engine(): Engine {
  return singleton('engine', () => createEngine({ ...partsFromSettings(), recordsTimeline: true }))
}
