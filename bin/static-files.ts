import type { RequestListener } from 'node:http'
import sirv from 'sirv'

const PREFIX = '/_next/static/'
const YEAR_SECONDS = 365 * 86_400

/** Sends the files that the build compressed. Next would compress each again for every browser that asks. */
export function withStaticFiles(folder: string, rest: RequestListener): RequestListener {
  const send = sirv(folder, {
    gzip: true,
    brotli: true,
    maxAge: YEAR_SECONDS,
    immutable: true,
    setHeaders: (response) =>
      response.setHeader('x-content-type-options', 'nosniff').setHeader('cross-origin-resource-policy', 'same-origin'),
  })
  return (request, response) => {
    // sirv throws on a range that ends before it starts.
    if (request.method !== 'GET' || request.headers.range || !request.url?.startsWith(PREFIX))
      return rest(request, response)
    request.url = request.url.slice(PREFIX.length - 1)
    send(request, response)
  }
}
