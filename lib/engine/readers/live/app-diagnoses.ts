import type { AppRow } from '@/lib/core/features/apps/app-rows'
import type { DiagnosisView } from '@/lib/core/features/diagnosis/diagnosis-view'
import type { TopicOf } from '@/lib/core/live/topics'
import { viewTopic } from '@/lib/core/live/wire'
import type { Caller } from '@/lib/engine/caller'
import type { Knowledge } from '@/lib/engine/readers/kube/read-facts'
import type { Feed } from './feed'
import { grantView } from './view-feed'

/** Most rollouts are over before they are worth a read of their events. */
const PATIENCE_MS = 10_000
const MOST_DIAGNOSED = 10
/** How long a list's first showing waits for those diagnoses. */
const FIRST_WAIT_MS = 500

/**
 * One viewer's diagnoses of the apps whose rows show no cause, such as a mount or a StatefulSet's refused pod. Only
 * events tell those, so they come from the view of the app's own page, read as that viewer.
 */
export class Diagnoses {
  private readonly feeds = new Map<string, Feed<DiagnosisView>>()
  private readonly waitUntil: number
  private timer?: NodeJS.Timeout

  constructor(
    private readonly known: () => Knowledge,
    private readonly caller: Caller,
    private readonly wake: () => void,
    waitsAtFirst: boolean,
  ) {
    this.waitUntil = waitsAtFirst ? Date.now() + FIRST_WAIT_MS : 0
  }

  /** Undefined while the first answers are awaited. */
  explain(apps: AppRow[], unexplained: Map<AppRow, number>): AppRow[] | undefined {
    const now = Date.now()
    const due = [...unexplained].filter(([, since]) => now - since >= PATIENCE_MS).sort(([, a], [, b]) => a - b)
    const chosen = new Map(due.slice(0, MOST_DIAGNOSED).map(([app]) => [app.uid, app]))
    for (const [uid, feed] of this.feeds) {
      if (chosen.has(uid)) continue
      feed.close()
      this.feeds.delete(uid)
    }
    const views = new Map([...chosen].map(([uid, app]) => [uid, this.read(app)]))
    const waiting = now < this.waitUntil && [...views.values()].includes(undefined)
    clearTimeout(this.timer)
    if (waiting || due.length < unexplained.size)
      this.timer = setTimeout(this.wake, waiting ? FIRST_WAIT_MS : PATIENCE_MS / 4)
    if (waiting) return undefined
    return apps.map((app) => {
      const finding = views.get(app.uid)?.findings.find(({ endedAt }) => !endedAt)
      return finding ? { ...app, health: 'failing', note: finding.headline } : app
    })
  }

  close(): void {
    clearTimeout(this.timer)
    for (const feed of this.feeds.values()) feed.close()
  }

  private read({ uid, apiVersion, kind, namespace, name }: AppRow): DiagnosisView | undefined {
    if (!this.feeds.has(uid)) {
      const grant = grantView(
        this.known,
        this.caller,
        viewTopic('diagnosis', { apiVersion, kind, namespace, name }) as TopicOf<'view'>,
      )
      this.feeds.set(uid, grant.open(this.wake) as Feed<DiagnosisView>)
    }
    try {
      return this.feeds.get(uid)!.read()
    } catch {
      // The row stands as it is, and the app's page says why there is no diagnosis.
      return { findings: [], unread: [] }
    }
  }
}
