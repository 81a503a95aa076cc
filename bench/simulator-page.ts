// npx tsx bench/simulator-page.ts URL, with the URL that `trimtab --sandbox` prints.
// Times an edit in Chromium, from the input event until the daily wave is simulated, rendered and laid out again.
import { chromium } from '@playwright/test'
import { findBrowser } from '@/scripts/browser.js'

const EDITS = 100
const url = new URL(process.argv[2] ?? '')
url.pathname = '/apps/shop/deployment/checkout'

const browser = await chromium.launch({ executablePath: findBrowser() })
try {
  const page = await browser.newPage()
  await page.goto(url.href)
  const section = page.locator('#autoscaling')
  // This chart is drawn only in the browser, so the page is listening by now.
  await section.getByRole('img', { name: 'Share of target' }).waitFor()
  await section.getByRole('button', { name: 'Edit' }).click()
  await section.getByRole('radio', { name: 'Daily wave' }).check()
  // CPU time stays meaningful on a busy machine, where elapsed time does not.
  const devtools = await page.context().newCDPSession(page)
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' })
  const busySeconds = async (): Promise<number> =>
    (await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration')!.value
  const busyBefore = await busySeconds()
  const times = await section.getByLabel('Target for CPU').evaluate(async (input, edits) => {
    const line = document.querySelector<SVGPathElement>('[data-series=Proposed]')!
    const taken: number[] = []
    for (let edit = 0; edit < edits; edit++) {
      await new Promise(requestAnimationFrame)
      const before = line.getAttribute('d')
      const start = performance.now()
      // React ignores a value that is set through the element's own property.
      Reflect.set(HTMLInputElement.prototype, 'value', edit % 2 ? '80' : '40', input)
      input.dispatchEvent(new Event('input', { bubbles: true }))
      line.getBoundingClientRect()
      taken.push(performance.now() - start)
      if (line.getAttribute('d') === before) throw new Error('The chart did not redraw.')
    }
    return taken.sort((a, b) => a - b)
  }, EDITS)
  const cpu = ((((await busySeconds()) - busyBefore) * 1000) / EDITS).toFixed(1)
  const [median, p95] = [0.5, 0.95].map((share) => times[Math.floor(EDITS * share)]!.toFixed(1))
  console.log(
    `${EDITS} edits in Chromium ${browser.version()}: ${cpu} ms of main-thread CPU each; elapsed median ${median} ms, p95 ${p95} ms; a frame is 16.7 ms`,
  )
} finally {
  await browser.close()
}
