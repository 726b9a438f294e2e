import { globSync } from 'tinyglobby';

/** Gives the window the list of its tabs, so that a new tab touches only its own folder. */
export const findTabs = {
  name: 'tabs',
  setup({ onResolve, onLoad }) {
    const files = globSync('src/renderer/*/tab.tsx').sort();
    const imports = files.map((file, index) => `import tab${index} from './${file}';`).join('');
    const contents = `${imports} export default [${files.map((_, index) => `tab${index}`)}];`;
    onResolve({ filter: /^virtual:tabs$/ }, ({ path }) => ({ path, namespace: 'tabs' }));
    onLoad({ filter: /./, namespace: 'tabs' }, () => ({ contents, resolveDir: '.' }));
  },
};

/** SQLite looks for its prebuilt binaries in its own package; the build copies them beside the bundle. */
export const sqliteBesideBundle = {
  name: 'SQLite beside the bundle',
  setup({ onResolve, onLoad }) {
    const contents = "import load from 'node-gyp-build/index.js'; export default () => load(import.meta.dirname);";
    onResolve({ filter: /^node-gyp-build$/ }, ({ path }) => ({ path, namespace: 'sqlite' }));
    onLoad({ filter: /./, namespace: 'sqlite' }, () => ({ contents, resolveDir: '.' }));
  },
};

/** The same for the library that swaps two files. Where it has no binary, as with musl, its calls fail instead. */
export const swapBesideBundle = {
  name: 'swap beside the bundle',
  setup({ onLoad }) {
    const contents = `const file = ['./prebuilds/swap/', process.platform, '-', process.arch, '.node'].join('');
      try { module.exports = require(file); } catch {}`;
    onLoad({ filter: /node_modules\/fs-native-extensions\/binding\.js$/ }, () => ({ contents }));
  },
};

/** conf would load a JSON Schema validator for every command. We give it no schema, as zod checks the settings. */
export const confWithoutSchemas = {
  name: 'conf without schemas',
  setup({ onResolve, onLoad }) {
    const contents = `export function Ajv2020() { throw new Error('This build of conf takes no schema.'); }
      export default {};`;
    onResolve({ filter: /^ajv/ }, ({ path, importer }) =>
      importer.includes('/node_modules/conf/') ? { path, namespace: 'no-ajv' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'no-ajv' }, () => ({ contents }));
  },
};
