import { expect, type Page } from '@playwright/test'

export const connectionOf = (page: Page) => page.getByRole('status', { name: 'Connection' })
export const reviewOf = (page: Page) => page.getByRole('form', { name: 'Review' })
export const outcomeOf = (page: Page) => page.getByRole('status', { name: 'Change' })

/** Opens a page and waits until it is live, and so takes input. */
export async function open(page: Page, url: string) {
  await page.goto(url)
  await expect(connectionOf(page)).toHaveText('Live')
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
