import { useEffect, useState } from 'react'
import { usePortal } from '@/lib/client/portal'
import { callApi } from '@/lib/client/use-api'
import type { Member } from '@/lib/core/live/bulk'
import type { SavedSet } from '@/lib/core/features/sets/saved-set'
import type { Result } from '@/lib/core/model/problem'

/** The server keeps no secret or env value, so the tab that added such an intent holds it, by its item's id. */
export const heldIntents = new Map<string, Member>()

type Listing = Result<{ sets: SavedSet[]; unreadable: string[] }>

/** The person's saved sets. They are read again when the tab comes back, since another may have added to them. */
export function useSets(): Partial<Listing> & { reload(): void } {
  const { cluster } = usePortal()
  const [round, setRound] = useState(0)
  const [listing, setListing] = useState<{ cluster: string; result: Listing }>()
  useEffect(() => {
    let wanted = true
    const load = async (): Promise<void> => {
      const result: Listing = await callApi(cluster, 'GET', '/sets')
      if (wanted) setListing({ cluster, result })
    }
    void load()
    addEventListener('focus', load)
    return () => {
      wanted = false
      removeEventListener('focus', load)
    }
  }, [cluster, round])
  return { ...(listing?.cluster === cluster && listing.result), reload: () => setRound((before) => before + 1) }
}
