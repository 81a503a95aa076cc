/** The highest or the lowest recommendation of the last `seconds`, in constant time for each sync. */
export class Stabilizer {
  private readonly times: number[] = []
  private readonly counts: number[] = []
  private first = 0
  private end = 0

  constructor(
    private readonly seconds: number,
    private readonly keeps: 'highest' | 'lowest',
  ) {}

  /** Records a recommendation and gives the window's extreme, which always takes this one into account. */
  record(now: number, count: number): number {
    const { times, counts } = this
    const sign = this.keeps === 'highest' ? 1 : -1
    while (this.first < this.end && times[this.first]! <= now - this.seconds) this.first++
    while (this.first < this.end && sign * counts[this.end - 1]! <= sign * count) this.end--
    times[this.end] = now
    counts[this.end++] = count
    return counts[this.first]!
  }
}
