import type { Facts, Read, Selectors } from '@/lib/core/kube/facts'
import type { Kind } from '@/lib/core/kube/kinds'
import type { Caller } from '@/lib/server/auth/caller'
import { ownTemplates } from '@/lib/server/deploy/template-folder'
import { discover, findResource } from '@/lib/server/kube/discovery'
import { fetchNeed, type Need } from './needs'

/** Answers by need. Pass the same one again to reuse them; afterwards it holds just what the work read. */
export type Answers = Map<string, { need: Need; answer: unknown; at: number }>

const MAX_ROUNDS = 40
const NOT_YET: Read<never> = { gap: 'unavailable' }

/** Runs a pure function on the cluster as the caller sees it, fetching what it reads as it asks. */
export async function gather<T>(caller: Caller, work: (facts: Facts) => T, answers: Answers = new Map()): Promise<T> {
  const { minor, resources } = await discover(caller)
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const asked = new Map<string, Need>()
    const look = <Answer>(need: Need, meanwhile: Answer): Answer => {
      const key = JSON.stringify(need)
      asked.set(key, need)
      return answers.has(key) ? (answers.get(key)!.answer as Answer) : meanwhile
    }
    const read = (
      kind: Kind,
      namespace: string,
      rest: { name: string; subresource?: string } | Selectors,
    ): Read<never> => {
      const resource = findResource(resources, kind)
      return resource ? look({ type: 'objects', resource, namespace, ...rest }, NOT_YET) : { gap: 'not-served' }
    }
    const facts: Facts = {
      now: Date.now(),
      minor,
      resources,
      resource: (kind) => findResource(resources, kind),
      get: (kind, namespace, name, subresource) =>
        name ? read(kind, namespace, { name, subresource }) : { gap: 'missing' },
      list: (kind, namespace, selectors = {}) => read(kind, namespace, selectors),
      path: (path) => look({ type: 'path', path }, NOT_YET),
      can: (access) => look({ type: 'access', access }, true),
      ownTemplates,
    }

    let finish: () => T
    try {
      const value = work(facts)
      finish = () => value
    } catch (error) {
      finish = () => {
        throw error
      }
    }
    const unanswered = [...asked].filter(([key]) => !answers.has(key))
    if (unanswered.length === 0) {
      for (const key of answers.keys()) if (!asked.has(key)) answers.delete(key)
      return finish()
    }
    const at = Date.now()
    await Promise.all(
      unanswered.map(async ([key, need]) => answers.set(key, { need, at, answer: await fetchNeed(caller, need) })),
    )
  }
  throw new Error('The plan kept asking for more objects.')
}
