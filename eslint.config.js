import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';

const FEATURES = ['sync', 'recorder', 'harvest'];
const ABOVE_FEATURES = ['desktop', 'cli', 'engine', 'renderer'];
const ELECTRON = { regex: '^electron(-store)?(/|$)', message: 'Only src/main/desktop may import Electron.' };

/** Imports run one way: desktop, cli -> engine -> features -> server -> platform -> shared. */
function layer(folder, barred, extra = [ELECTRON]) {
  const upward = { regex: `^(\\.\\./)+(main/)?(${barred.join('|')})/`, message: 'Imports run one way only.' };
  return {
    files: [`src/${folder}/**`],
    rules: { 'no-restricted-imports': ['error', { patterns: [upward, ...extra] }] },
  };
}

export default ts.config(
  { ignores: ['dist', 'release', '.cache'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      eqeqeq: 'error',
      'no-restricted-syntax': [
        'error',
        {
          selector: 'ImportDeclaration[source.value="zod"][importKind="value"] > ImportSpecifier',
          message: 'Write `import * as z`, or every command loads all of zod.',
        },
      ],
    },
  },
  { files: ['test/**', 'bench/**'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
  layer('main/desktop', ['cli', 'renderer', ...FEATURES, 'server'], []),
  layer('main/cli', ['desktop', 'renderer', ...FEATURES, 'server']),
  layer('main/engine', ['desktop', 'cli', 'renderer']),
  ...FEATURES.map((name) => layer(`main/${name}`, [...ABOVE_FEATURES, ...FEATURES.filter((other) => other !== name)])),
  layer('main/server', [...ABOVE_FEATURES, ...FEATURES]),
  layer('main/platform', [...ABOVE_FEATURES, ...FEATURES, 'server']),
  layer('shared', ['main', 'renderer']),
  layer('renderer', ['main']),
);
