import { setTimeout as sleep } from 'node:timers/promises'
import type { Browser, Page } from '@playwright/test'
import type { Server } from './server'

const FIRST_ROW = '[role=row][aria-rowindex="2"]'

// Scripts are text, because the TypeScript loader adds helpers to functions that a page does not have.
const INSTRUMENTS = `
  window.painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))
  window.whenShown = (check) => new Promise((done) => {
    const look = () => check(document.querySelector('${FIRST_ROW}')?.textContent ?? '') && (observer.disconnect(), painted().then(done))
    const observer = new MutationObserver(look)
    observer.observe(document, { childList: true, subtree: true, characterData: true })
    look()
  })
  window.firstRow = whenShown(Boolean).then(() => performance.now())
`

/** A page in a browser profile of its own, so with nothing cached. Times run until the frame after the change. */
export class Tab {
  private constructor(readonly page: Page) {}

  /** A new profile keeps the browser busy for a moment, which `restMs` can wait out. */
  static async open(browser: Browser, server: Server, path: string, restMs = 0): Promise<Tab> {
    const context = await browser.newContext({ viewport: { width: 1360, height: 900 } })
    context.setDefaultTimeout(20 * 60_000)
    await context.request.get(server.launchUrl, { maxRedirects: 0 })
    await context.addInitScript(INSTRUMENTS)
    const page = await context.newPage()
    // Starts the tab's process on the site, as a browser that is already open has it.
    await page.goto(`${server.url}/logo.svg`)
    await sleep(restMs)
    await page.goto(server.url + path, { waitUntil: 'commit' })
    return new Tab(page)
  }

  /** From the start of navigation. */
  firstRow(): Promise<number> {
    return this.page.evaluate('firstRow')
  }

  async says(word: string): Promise<void> {
    const said = (wanted: string): boolean => document.querySelector('[aria-label=Connection]')?.textContent === wanted
    await this.page.waitForFunction(said, word, { polling: 50 })
  }

  async counts(total: number): Promise<void> {
    await this.page.waitForSelector(`[role=table][aria-rowcount="${total + 1}"][aria-busy=false]`)
    await this.says('Live')
  }

  /** Runs `action` in the page, and times it until the first row matches. */
  time(action: string, firstRow: RegExp): Promise<number> {
    return this.page.evaluate(`(async () => {
      const began = performance.now();
      ${action}
      await whenShown((text) => ${firstRow}.test(text))
      return performance.now() - began
    })()`)
  }

  filter(text: string, firstRow: RegExp): Promise<number> {
    const type = `document.querySelector('input[name=q]').select(); document.querySelector('input[name=q]').focus()
      document.execCommand(${text ? `'insertText', false, '${text}'` : `'delete'`})`
    return this.time(type, firstRow)
  }

  /** Resolves to the wall-clock time at which the first row came to match. */
  shown(firstRow: RegExp): Promise<number> {
    return this.page.evaluate(`whenShown((text) => ${firstRow}.test(text)).then(() => Date.now())`)
  }

  async heap(): Promise<number> {
    const session = await this.page.context().newCDPSession(this.page)
    await session.send('HeapProfiler.collectGarbage')
    const { usedSize } = await session.send('Runtime.getHeapUsage')
    await session.detach()
    return usedSize
  }

  scriptBytes(): Promise<number> {
    return this.page.evaluate(
      `performance.getEntriesByType('resource').filter(({ name }) => /\\.js/.test(name)).reduce((sum, entry) => sum + entry.encodedBodySize, 0)`,
    )
  }

  close(): Promise<void> {
    return this.page.context().close()
  }
}
