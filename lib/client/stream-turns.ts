/** A browser has six connections to a host. Logs, actions and navigation need some of them. */
const STREAMING_TABS = 3

/** Lets the tabs that were used last hold a stream open. The others poll. */
export class StreamTurns {
  private readonly id = Math.random()
  private readonly channel = new BroadcastChannel('trimtab-streams')
  private readonly newer = new Set<number>()

  constructor(private readonly onChange: () => void) {
    this.channel.onmessage = ({ data: { id, active } }: MessageEvent<{ id: number; active: boolean }>) => {
      const before = this.mayStream
      if (active) this.newer.add(id)
      else this.newer.delete(id)
      if (before !== this.mayStream) onChange()
    }
    for (const type of ['pointerdown', 'keydown', 'focus'])
      addEventListener(type, () => this.newer.size > 0 && this.claim())
    addEventListener('pagehide', () => this.announce(false))
    document.addEventListener('visibilitychange', () => {
      if (!document.hidden) this.newer.clear()
      this.announce(!document.hidden)
      onChange()
    })
    this.announce(!document.hidden)
  }

  get mayStream(): boolean {
    return !document.hidden && this.newer.size < STREAMING_TABS
  }

  private claim(): void {
    const before = this.mayStream
    this.newer.clear()
    this.announce(true)
    if (!before) this.onChange()
  }

  private announce(active: boolean): void {
    this.channel.postMessage({ id: this.id, active })
  }
}
