import { once } from 'node:events'
import { get } from 'node:http'
import { expectAccessible } from './support/accessible'
import { expect, test } from './support/test'

test('?token= on any page sets the cookie, and leaves the rest of the link', async ({ page, context, trimtab }) => {
  await context.clearCookies()
  await page.goto(`/pods?namespace=awx&token=${trimtab.token}`)
  await expect(page).toHaveURL('/pods?namespace=awx')
  expect(await context.cookies()).toMatchObject([{ httpOnly: true, sameSite: 'Lax' }])
})

test('without the token a page asks for it, and then goes on to that page', async ({ page, context, trimtab }) => {
  await context.clearCookies()
  await page.goto('/pods?namespace=awx')
  await page.getByLabel('Launch token').fill('wrong')
  await page.getByRole('button', { name: 'Open Trimtab' }).click()
  await expect(page.getByText('That is not the token')).toBeVisible()
  await expectAccessible(page)
  await page.getByLabel('Launch token').fill(` ${trimtab.launchUrl} `)
  await page.getByRole('button', { name: 'Open Trimtab' }).click()
  await expect(page).toHaveURL('/pods?namespace=awx')
})

test('pages and routes refuse another Host and another Origin', async ({ trimtab }) => {
  for (const path of ['/', '/pods', '/api/v1/pods', '/metrics']) {
    for (const foreign of [{ host: 'example.com' }, { origin: 'https://example.com' }]) {
      const headers = { authorization: `Bearer ${trimtab.token}`, ...foreign }
      const [reply] = await once(get(trimtab.url + path, { headers }), 'response')
      expect([path, foreign, reply.resume().statusCode]).toEqual([path, foreign, 403])
    }
  }
})

test('each page has a strict policy with a nonce of its own', async ({ page }) => {
  const [first, second] = [(await page.goto('/'))!.headers(), (await page.reload())!.headers()]
  expect(first['content-security-policy']).toMatch(
    /script-src 'self' 'nonce-[^']+' 'strict-dynamic';.*frame-ancestors 'none'/,
  )
  expect(second['content-security-policy']).not.toBe(first['content-security-policy'])
  expect(first).toMatchObject({ 'x-content-type-options': 'nosniff', 'referrer-policy': 'same-origin' })
})

test('health needs no token, and metrics do', async ({ trimtab }) => {
  const statuses = ['/healthz', '/readyz', '/metrics'].map(async (path) => (await fetch(trimtab.url + path)).status)
  expect(await Promise.all(statuses)).toEqual([200, 200, 401])
  expect((await trimtab.api('/metrics')).body).toMatch(/^process_resident_memory_bytes \d+$/m)
})

test('scripts are sent compressed and for keeps, and an odd request for one harms nothing', async ({ page }) => {
  await page.goto('/')
  const script = (await page.locator('script[src]').first().getAttribute('src'))!
  await page.request.get(script, { headers: { range: 'bytes=10-5' } })
  expect((await page.request.get('/_next/static/..%2fBUILD_ID')).status()).toBe(404)
  expect((await page.request.get(script)).headers()).toMatchObject({
    'content-encoding': 'br',
    'cache-control': expect.stringContaining('immutable'),
    'x-content-type-options': 'nosniff',
  })
})
