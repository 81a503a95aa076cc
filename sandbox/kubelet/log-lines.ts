import { createHash } from 'node:crypto'

/** One run of a container. Its log is a function of this, so nothing is stored. */
export interface LoggedRun {
  id: string
  image: string
  startedAt: number
  end?: { at: number; exitCode: number }
  floodSince?: number
}

export interface Line {
  at: number
  text: string
}

const STEADY = { everyMs: 1500, kept: 5000 }
const FLOOD = { everyMs: 0.5, kept: 20_000 }
const HUGE_LINE = { every: 10_000, bytes: 1_000_000 }

const INFO = '\x1b[32mINFO\x1b[0m '
const WARN = '\x1b[33mWARN\x1b[0m '
const ERROR = '\x1b[1;31mERROR\x1b[0m'

const CRASH = [
  `${INFO} Connecting to the database at db:5432`,
  `${ERROR} Could not connect to the database: connect ECONNREFUSED db:5432`,
  '    at connect (/app/db.js:41:11)',
  '    at async main (/app/server.js:12:3)',
  `${ERROR} Start-up failed, exiting with code 1`,
]

const CHATTER: [RegExp, ((n: number) => string)[]][] = [
  [
    /postgres/,
    [
      () => 'LOG:  checkpoint starting: time',
      (n) => `LOG:  checkpoint complete: wrote ${n} buffers (0.${n % 10}%)`,
      (n) => `LOG:  duration: ${n}.204 ms  statement: SELECT id FROM jobs WHERE status <> 'done'`,
    ],
  ],
  [
    /redis/,
    [(n) => `1:M * ${n} changes in 300 seconds. Saving...`, () => '1:M * Background saving terminated with success'],
  ],
  [
    /operator|worker|-ee/,
    [
      (n) => `${INFO} Picked up task \x1b[36m#${4000 + n}\x1b[0m`,
      (n) => `${INFO} Task finished in ${n} ms`,
      (n) => JSON.stringify({ level: 'info', msg: 'queue polled', waiting: n % 7 }),
    ],
  ],
  [
    /./,
    [
      (n) => `${INFO} GET / \x1b[32m200\x1b[0m ${n % 40} ms`,
      (n) => `${INFO} GET /api/items/${n} \x1b[32m200\x1b[0m ${n % 60} ms`,
      (n) => `${INFO} POST /api/orders \x1b[32m201\x1b[0m ${n} ms`,
      () => `${INFO} GET /healthz \x1b[32m200\x1b[0m 1 ms`,
      (n) => `${WARN} Slow query took ${500 + n} ms`,
      () => `${WARN} GET /search?q=<b>sale</b>&sort=<img src=x> \x1b[33m400\x1b[0m 2 ms`,
    ],
  ],
]

/** The lines after `from` and up to `to`, oldest first. As with a rotated file, only the latest are kept. */
export function linesOf(run: LoggedRun, from: number, to: number): Line[] {
  const { startedAt, end, floodSince } = run
  const last = Math.min(to, end?.at ?? Infinity)
  const opening = [`Starting ${run.image}`, `${INFO} Loaded <config> from /etc/app/config.yaml`]
  const closing = end?.exitCode === 1 ? CRASH : end?.exitCode === 0 ? [`${INFO} Done`] : []
  const fixed = [
    ...opening.map((text, index) => ({ at: startedAt + index, text })),
    ...closing.map((text, index) => ({ at: end!.at + opening.length + index, text })),
  ]
  // Pods that started in the same second still take turns.
  const offset = 100 + (dice(run.id, -1).readUInt16BE() % STEADY.everyMs)
  return [
    ...fixed.filter(({ at }) => at > from && at <= to),
    ...series(startedAt + offset, STEADY, from, last, (index) => chatter(run, index)),
    ...(floodSince ? series(Math.max(floodSince, startedAt), FLOOD, from, last, flood) : []),
  ].sort((a, b) => a.at - b.at)
}

function series(start: number, rate: typeof STEADY, from: number, to: number, text: (index: number) => string): Line[] {
  const last = Math.floor((to - start) / rate.everyMs)
  const first = Math.max(0, Math.floor((from - start) / rate.everyMs) + 1, last - rate.kept + 1)
  return Array.from({ length: Math.max(0, last - first + 1) }, (_, step) => ({
    at: start + (first + step) * rate.everyMs,
    text: text(first + step),
  }))
}

function chatter({ id, image }: LoggedRun, index: number): string {
  const [, phrases] = CHATTER.find(([pattern]) => pattern.test(image))!
  const [phrase, number] = dice(id, index)
  return phrases[phrase! % phrases.length]!(number! + 1)
}

function flood(index: number): string {
  const payload = index % HUGE_LINE.every === 100 ? ` payload=${'x'.repeat(HUGE_LINE.bytes)}` : ''
  return `\x1b[90mDEBUG\x1b[0m Retrying request ${index}${payload}`
}

function dice(id: string, index: number): Buffer {
  return createHash('sha1').update(`${id}/${index}`).digest()
}
