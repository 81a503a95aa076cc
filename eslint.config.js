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
    files: [`${folder}/**`, `${folder}.ts`],
    ignores: TESTS,
    rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
  }
}

const OUTER = ['sandbox', 'bin', 'bench', 'test', 'e2e']
const NO_IO = { regex: '^(node:|@kubernetes/)', allowTypeImports: true, message: 'This code runs in the browser.' }

const UI = ['app', 'components', 'lib/client']
/** Lowest first. Each may import only those before it. */
const LAYERS = [
  'lib/core/model',
  'lib/core/features',
  'lib/core/owners',
  'lib/core/registry',
  'lib/core/live',
  'lib/engine',
  'lib/server',
]
const NO_NEXT = { regex: '^next(/|$)', message: 'Only lib/server and app know of Next.' }

const config = [
  { ignores: ['.next/**', 'dist/**', 'next-env.d.ts', 'test-results/**', 'playwright-report/**'] },
  ...next,
  ...typescript,
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  {
    files: ['**/*.ts', '**/*.tsx'],
    ignores: TESTS,
    rules: {
      // Features add their questions to the model's Owner this way.
      '@typescript-eslint/no-empty-object-type': ['error', { allowInterfaces: 'with-single-extends' }],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  { files: TESTS, rules: { '@typescript-eslint/no-explicit-any': 'off', 'react-hooks/rules-of-hooks': 'off' } },
  layer('app', OUTER),
  layer('components', ['app', 'lib/engine', 'lib/server', ...OUTER], [NO_IO]),
  layer('lib/client', ['app', 'components', 'lib/engine', 'lib/server', ...OUTER], [NO_IO]),
  ...LAYERS.map((folder, index) =>
    layer(
      folder,
      [...LAYERS.slice(index + 1), ...UI, ...OUTER],
      { core: [NO_IO, NO_NEXT], engine: [NO_NEXT] }[folder.split('/')[1]],
    ),
  ),
  // The stand-in operators share no code with the owner rules, so tests can catch a wrong rule.
  layer('sandbox', ['app', 'components', 'lib/client', 'lib/core/owners', 'lib/core/registry']),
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
