import type { Browser } from '@playwright/test'
import { startTrimtab } from '@/e2e/support/trimtab'
import { median, quantile, report } from './figures'

const EDITS = 100

/** Times an edit of an autoscaler, from the input event until a day of load is simulated, drawn and laid out again. */
export async function measurePreview(browser: Browser): Promise<void> {
  const trimtab = await startTrimtab(['--sandbox'])
  const page = await browser.newPage()
  try {
    await page.goto(`${trimtab.url}/apps/shop/deployment/checkout?tab=autoscaling&token=${trimtab.token}`)
    const section = page.locator('#autoscaling')
    // This chart is drawn only in the browser, so the page is listening by now.
    await section.getByRole('img', { name: 'Share of target' }).waitFor()
    await section.getByRole('button', { name: 'Edit' }).click()
    await section.getByRole('radio', { name: 'Daily wave' }).check()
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
      return taken
    }, EDITS)
    const figure = `${median(times).toFixed(1)} ms (p95 ${quantile(times, 0.95).toFixed(1)}, n=${EDITS})`
    report('Autoscaler preview, a day of load', figure, { met: quantile(times, 0.95) <= 17, is: 'p95 of 17 ms' })
  } finally {
    await page.close()
    await trimtab.stop()
  }
}
