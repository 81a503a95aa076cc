export const THEME_COOKIE = 'trimtab-theme'

export function toggleTheme(): void {
  const { dataset } = document.documentElement
  const dark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches
  dataset.theme = dark ? 'light' : 'dark'
  document.cookie = `${THEME_COOKIE}=${dataset.theme}; path=/; max-age=31536000; samesite=lax`
}
