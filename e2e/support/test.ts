import { test as base, type BrowserContext, expect } from '@playwright/test'
import { connect, type TestCluster } from '../../test/cluster'
import { addressOf, type LaunchOptions, startTrimtab, type Trimtab } from './trimtab'

export { expect }

interface Fixtures {
  /** The Trimtab that the whole run shares. `page` is signed in to it. */
  trimtab: ReturnType<typeof addressOf>
  /** The admin's client for its sandbox. */
  cluster: TestCluster
  /** Starts another Trimtab, which ends with the test. Open its `launchUrl` to sign in. */
  start(flags: string[], options?: LaunchOptions): Promise<Trimtab>
  /** Any console error fails the test, unless it matches a pattern pushed here. */
  allowedErrors: RegExp[]
}

/** Collects the console errors and uncaught exceptions of a context's pages. */
export function errorsOf(context: BrowserContext) {
  const errors: string[] = []
  context.on('weberror', (thrown) => errors.push(thrown.error().message))
  context.on('console', (message) => {
    if (message.type() === 'error') errors.push(`${message.text()} (${message.location().url})`)
  })
  return errors
}

export const test = base.extend<Fixtures>({
  trimtab: ({}, use) => use(addressOf(process.env.TRIMTAB_E2E_URL!)),
  baseURL: ({ trimtab }, use) => use(trimtab.url),
  allowedErrors: ({}, use) => use([]),
  async cluster({}, use) {
    const cluster = connect()
    await use(cluster)
    cluster.close()
  },
  async context({ context, trimtab, allowedErrors }, use) {
    const errors = errorsOf(context)
    await context.request.get(trimtab.launchUrl, { maxRedirects: 0 })
    await use(context)
    expect(errors.filter((error) => !allowedErrors.some((allowed) => allowed.test(error)))).toEqual([])
  },
  async start({ allowedErrors }, use) {
    const started: Trimtab[] = []
    await use(async (flags, options) => {
      started.push(await startTrimtab(flags, options))
      return started.at(-1)!
    })
    // Pages that are still open lose their server here.
    if (started.length > 0) allowedErrors.push(/net::ERR_/)
    await Promise.all(started.map((one) => one.stop()))
  },
})
