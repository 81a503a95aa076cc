import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll } from 'vitest'
import type { Caller } from '@/lib/engine/caller'
import { openClusters } from '@/lib/engine/readers/kube/clusters'
import { contextCaller } from '@/lib/engine/readers/kube/context-caller'
import { findKubeconfigs } from '@/lib/engine/readers/kube/kubeconfig'
import { type Settings, settings } from '@/lib/engine/runtime/settings'

const scratch = mkdtempSync(join(tmpdir(), 'trimtab-test-'))
afterAll(() => rmSync(scratch, { recursive: true, force: true }))

/** A new empty folder, removed after this file's tests. */
export function scratchFolder() {
  return mkdtempSync(join(scratch, 'folder-'))
}

/** Changes settings for this file's tests, and returns the way to put them back. */
export function changeSettings(changes: Partial<Settings>) {
  const before = Object.fromEntries(Object.keys(changes).map((name) => [name, settings()[name as keyof Settings]]))
  Object.assign(settings(), changes)
  return () => void Object.assign(settings(), before)
}

changeSettings({ stateDir: scratchFolder() })

/** A caller as local mode makes it, for calling lib/server directly. */
export async function callerFor(kubeconfigFile: string, context?: string): Promise<Caller> {
  return contextCaller(openClusters(findKubeconfigs(kubeconfigFile), context))
}
