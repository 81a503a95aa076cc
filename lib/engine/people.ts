import { hash } from 'node:crypto'
import { dequal } from 'dequal'
import { z } from 'zod'
import type { Clock } from '@/lib/engine/runtime/loop'
import type { Records } from '@/lib/engine/store/records'
import type { Principal } from './caller'

// Kubernetes cannot say which groups a user is in; only a sign-in or a token can. So the last that was seen is kept,
// and narrows every delegation of that user.

export const personSchema = z.object({
  format: z.literal(1),
  id: z.string(),
  groups: z.array(z.string()),
  seenAt: z.number(),
})

export type Person = z.infer<typeof personSchema>

interface Parts {
  people: Records<Person>
  clock: Clock
}

const DAY_MS = 86_400_000
/** Someone who has left never signs in again, so silence has to count too. */
const GROUPS_LAST_DAYS = 30

function personId(user: string): string {
  return hash('sha256', user).slice(0, 32)
}

export async function notePerson({ people, clock }: Parts, { user, groups = [] }: Principal): Promise<void> {
  const [id, now] = [personId(user), clock.now()]
  await people.loaded()
  const { value, version, fault } = people.known.get(id) ?? {}
  const person: Person = { format: 1, id, groups: groups.toSorted(), seenAt: now }
  if (fault || (value && dequal(value.groups, person.groups) && value.seenAt > now - DAY_MS)) return
  await people.save(person, version)
}

/** Those of a delegation's groups that still count. */
export async function confirmGroups(
  { people, clock }: Parts,
  { user, groups = [] }: Principal,
  issuedAt: number,
): Promise<string[]> {
  const person = (await people.get(personId(user)))?.value
  const last = person && person.seenAt > issuedAt ? person : { groups, seenAt: issuedAt }
  const isFresh = last.seenAt > clock.now() - GROUPS_LAST_DAYS * DAY_MS
  return groups.filter((group) => isFresh && last.groups.includes(group))
}
