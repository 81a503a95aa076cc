/** Worst first. */
export const APP_HEALTHS = ['failing', 'progressing', 'ok', 'stopped'] as const
export type AppHealth = (typeof APP_HEALTHS)[number]
