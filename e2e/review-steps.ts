import { expect, type Locator, type Page } from '@playwright/test'

/** Waits for the review that says this, consents to whatever it asks, and applies it. */
export async function applyReview(scope: Page | Locator, says: string) {
  const review = scope.getByRole('form', { name: 'Review' })
  await expect(review).toContainText(says)
  await expect(review).toHaveAttribute('aria-busy', 'false')
  for (const box of await review.getByRole('checkbox', { name: /^I accept/ }).all()) await box.check()
  await review.getByRole('button', { name: 'Apply' }).click()
  await expect(review).toBeHidden()
}

export function expectDone(scope: Page | Locator) {
  return expect(scope.getByRole('status', { name: 'Change' })).toContainText(/^done/i, { timeout: 90_000 })
}
