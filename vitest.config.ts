import { fileURLToPath } from 'node:url'
import { defineConfig } from 'vitest/config'

const CLUSTER_TESTS = '**/*.cluster.test.ts'
const ELSEWHERE = ['**/node_modules/**', '.next/**', 'dist/**']

export default defineConfig({
  resolve: { alias: { '@': fileURLToPath(new URL('.', import.meta.url)).replace(/\/$/, '') } },
  test: {
    maxWorkers: 3,
    projects: [
      {
        extends: true,
        test: { name: 'unit', include: ['**/*.test.ts'], exclude: [...ELSEWHERE, CLUSTER_TESTS], testTimeout: 60_000 },
      },
      {
        extends: true,
        test: {
          name: 'cluster',
          include: [CLUSTER_TESTS],
          exclude: ELSEWHERE,
          globalSetup: 'test/cluster-setup.ts',
          testTimeout: 300_000,
          hookTimeout: 300_000,
          expect: { poll: { timeout: 120_000, interval: 150 } },
        },
      },
    ],
  },
})
