/** In localStorage. Speech input can press single keys by accident, so they can be switched off. */
export const SINGLE_KEYS_OFF = 'trimtab-single-keys-off'

/** The key that follows G to open a page. */
export function pageKey(title: string): string {
  return title.charAt(0).toLowerCase()
}
