import { useEffect } from 'react'

const MARK = /^\(\d+ failing\) /

function show(failing: number): void {
  const title = (failing > 0 ? `(${failing} failing) ` : '') + document.title.replace(MARK, '')
  const icon = failing > 0 ? '/logo-trouble.svg' : '/logo.svg'
  if (document.title !== title) document.title = title
  for (const link of document.querySelectorAll('link[rel=icon]'))
    if (link.getAttribute('href') !== icon) link.setAttribute('href', icon)
}

/** Puts a page's trouble in its tab's title and icon. */
export function useTrouble(failing = 0): void {
  // Only on leaving: each swap of the icon makes the browser fetch it again.
  useEffect(() => () => show(0), [])
  useEffect(() => {
    show(failing)
    if (failing === 0) return
    // Next writes the title again whenever the route's metadata arrives.
    const observer = new MutationObserver(() => show(failing))
    observer.observe(document.head, { childList: true, subtree: true, characterData: true })
    return () => observer.disconnect()
  }, [failing])
}
