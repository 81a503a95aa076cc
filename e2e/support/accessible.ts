import AxeBuilder from '@axe-core/playwright'
import { expect, type Page } from '@playwright/test'

const RULES = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa', 'best-practice']

async function violationsIn(page: Page, selector: string, tags = RULES) {
  // What has scrolled under the header would count as covered.
  await page.evaluate(() => scrollTo(0, 0))
  const { violations } = await new AxeBuilder({ page }).withTags(tags).include(selector).analyze()
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
  )
}

/** In both themes, and at 390 px, where nothing may scroll sideways. Leaves the page light and wide. */
export async function expectAccessible(page: Page, selector = 'html') {
  const wide = page.viewportSize()!
  await page.emulateMedia({ colorScheme: 'light', reducedMotion: 'reduce' })
  expect.soft(await violationsIn(page, selector), 'light').toEqual([])

  await page.emulateMedia({ colorScheme: 'dark' })
  // A theme changes only colours.
  expect.soft(await violationsIn(page, selector, ['wcag143', 'wcag141']), 'dark').toEqual([])
  await page.setViewportSize({ width: 390, height: 844 })
  expect.soft(await violationsIn(page, selector), 'dark and narrow').toEqual([])
  const overflows = await page
    .locator('html, dialog > div')
    .evaluateAll((boxes) => boxes.map((box) => box.clientWidth > 1 && box.scrollWidth > box.clientWidth))
  expect(overflows, 'sideways scrolling').not.toContain(true)

  await page.emulateMedia({ colorScheme: 'light' })
  await page.setViewportSize(wide)
}
