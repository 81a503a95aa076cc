/** Starts the work that needs no open tab. */
export async function register(): Promise<void> {
  // Next compiles this file for its edge runtime too, and drops this branch there.
  if (process.env.NEXT_RUNTIME === 'nodejs') {
    const { engine } = await import('@/lib/server/engine')
    engine()
  }
}
