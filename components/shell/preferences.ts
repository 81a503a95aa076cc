export type Preference = 'theme' | 'tried' | 'favourites' | 'columns' | 'alerts'

/** Preferences are cookies, so that the server's first paint is already right. */
export function cookieFor(preference: Preference): string {
  return `trimtab-${preference}`
}

export function remember(preference: Preference, value: string): void {
  document.cookie = `${cookieFor(preference)}=${value}; path=/; max-age=31536000; samesite=lax`
}

export function toggleTheme(): void {
  const { dataset } = document.documentElement
  const dark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches
  dataset.theme = dark ? 'light' : 'dark'
  remember('theme', dataset.theme)
}
