import { expect, type Locator, type Page } from '@playwright/test'

export const connectionOf = (page: Page) => page.getByRole('status', { name: 'Connection' })
export const reviewOf = (scope: Page | Locator) => scope.getByRole('form', { name: 'Review' })
export const outcomeOf = (scope: Page | Locator) => scope.getByRole('status', { name: 'Change' })

/** Opens a page and waits until it is live, and so takes input. */
export async function open(page: Page, url: string) {
  await page.goto(url)
  await expect(connectionOf(page)).toHaveText('Live')
}

/** Goes to a tab of an app or a namespace. */
export function openTab(page: Page, name: string) {
  return page
    .getByRole('navigation', { name: /^Parts of this/ })
    .getByRole('link', { name })
    .click()
}

export function rowsOf(page: Page, table: string, text?: string | RegExp) {
  return page.getByRole('table', { name: table }).getByRole('rowgroup').getByRole('row').filter({ hasText: text })
}

/** Applies the review that says `summary`, and waits for the change to reach a state. */
export async function applyReview(page: Page, summary: string | RegExp, state = 'Done') {
  await expect(reviewOf(page)).toContainText(summary)
  await reviewOf(page).getByRole('button', { name: 'Apply' }).click()
  await expect(outcomeOf(page).filter({ hasText: summary })).toContainText(state)
}

/** Waits for the review that says this, consents to whatever it asks, and applies it. */
export async function acceptReview(scope: Page | Locator, says: string | RegExp) {
  const review = reviewOf(scope)
  await expect(review).toContainText(says)
  await expect(review).toHaveAttribute('aria-busy', 'false')
  for (const box of await review.getByRole('checkbox', { name: /^I accept/ }).all()) await box.check()
  await review.getByRole('button', { name: 'Apply' }).click()
  await expect(review).toBeHidden()
}

export function expectDone(scope: Page | Locator) {
  return expect(outcomeOf(scope)).toContainText(/^done/i, { timeout: 90_000 })
}
