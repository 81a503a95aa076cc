// Loaded into the server under measurement, which then prints its live heap on SIGUSR2.
process.on('SIGUSR2', () => {
  globalThis.gc()
  globalThis.gc()
  console.log(`heap ${process.memoryUsage().heapUsed}`)
})
