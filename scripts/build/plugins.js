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

/** zod's messages in some fifty other languages are half its size, and every command would parse them. */
export const englishZod = {
  name: 'English zod',
  setup({ onLoad }) {
    const contents = "export { default as en } from './en.js';";
    onLoad({ filter: /node_modules\/zod\/v4\/locales\/index\.js$/ }, () => ({ contents }));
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
