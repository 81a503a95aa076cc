import { readFile } from 'node:fs/promises'
import { parseAllDocuments } from 'yaml'
import { findCondition, type KubeObject } from '@/lib/core/model/objects'
import { errorMessage, Problem } from '@/lib/core/model/problem'
import { MAILER_CRD } from '@/sandbox/operators/mailer'
import { until } from '@/sandbox/until'
import type { World } from '@/sandbox/world'
import { ANSIBLE_CRDS } from './ansible'
import { DELIVERY_CRDS } from './delivery'
import { GITOPS_CRDS } from './gitops'
import { ROUTING_CRDS } from './routing'
import { SCALING_CRDS } from './scaling'
import { STORAGE_CRDS } from './storage'

/** Installs the sandbox's CRDs. One of the same name in `files` takes its place. */
export async function installCrds({ api, signal }: World, files: string[]): Promise<void> {
  const given = (await Promise.all(files.map(readCrds))).flat()
  const all = [
    ...ANSIBLE_CRDS,
    ...STORAGE_CRDS,
    ...ROUTING_CRDS,
    ...SCALING_CRDS,
    ...DELIVERY_CRDS,
    ...GITOPS_CRDS,
    MAILER_CRD,
    ...given,
  ]
  const crds = [...new Map(all.map((crd) => [crd.metadata.name, crd])).values()]
  await Promise.all(crds.map((crd) => api.create(crd)))
  for (const crd of crds) {
    await until(
      crd.metadata.name,
      signal,
      async () => findCondition(await api.get(crd), 'Established')?.status === 'True',
    )
  }
}

async function readCrds(file: string): Promise<KubeObject[]> {
  try {
    const documents = parseAllDocuments(await readFile(file, 'utf8'))
    const [error] = documents.flatMap((document) => document.errors)
    if (error) throw error
    const objects = documents.map((document) => document.toJS() as KubeObject | null)
    const crds = objects.filter((object): object is KubeObject => object?.kind === 'CustomResourceDefinition')
    if (crds.length === 0) throw new Error('it holds no CustomResourceDefinition')
    return crds
  } catch (cause) {
    throw new Problem(400, 'sandbox-crds', `Could not read CRDs from ${file}: ${errorMessage(cause)}`, { cause })
  }
}
