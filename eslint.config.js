import next from 'eslint-config-next/core-web-vitals'
import typescript from 'eslint-config-next/typescript'

const TESTS = ['**/*.test.ts', 'e2e/**', 'test/**']

/** Holds the import directions of docs/architecture.md. */
function layer(folder, forbidden, more = []) {
  const patterns = [
    { regex: `^@/(${forbidden.join('|')})(/|$)`, message: `${folder} may not import this layer.` },
    { regex: '^\\.\\./', message: 'Import from another folder by its @/ path, so that directions can be checked.' },
    ...more,
  ]
  return {
    files: [`${folder}/**`],
    ignores: TESTS,
    rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
  }
}

const OUTER = ['sandbox', 'bin', 'bench', 'test', 'e2e']
const NO_IO = { regex: '^(node:|@kubernetes/)', allowTypeImports: true, message: 'This code runs in the browser.' }

const config = [
  { ignores: ['.next/**', 'dist/**', 'next-env.d.ts', 'test-results/**', 'playwright-report/**'] },
  ...next,
  ...typescript,
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  {
    files: ['**/*.ts', '**/*.tsx'],
    ignores: TESTS,
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  { files: TESTS, rules: { '@typescript-eslint/no-explicit-any': 'off', 'react-hooks/rules-of-hooks': 'off' } },
  layer('app', OUTER),
  layer('components', ['app', 'lib/server', ...OUTER], [NO_IO]),
  layer('lib/client', ['app', 'components', 'lib/server', ...OUTER], [NO_IO]),
  layer('lib/server', ['app', 'components', 'lib/client', ...OUTER]),
  layer('lib/core', ['app', 'components', 'lib/client', 'lib/server', ...OUTER], [NO_IO]),
  // The stand-in operators share no code with the owner rules, so tests can catch a wrong rule.
  layer('sandbox', ['app', 'components', 'lib/client', 'lib/core/owners', 'lib/core/intents']),
  {
    files: ['lib/core/**'],
    ignores: TESTS,
    rules: {
      'no-restricted-globals': ['error', 'fetch', 'process', 'setTimeout', 'setInterval'],
      'no-restricted-properties': ['error', { object: 'Date', property: 'now', message: 'Take the time as input.' }],
    },
  },
]

export default config
