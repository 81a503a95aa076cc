export async function register(): Promise<void> {
  // Next compiles this file for its edge runtime too, and drops this branch there.
  if (process.env.NEXT_RUNTIME === 'nodejs') {
    const { start } = await import('@/lib/server/start')
    start()
  }
}
