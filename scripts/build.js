import { build } from 'esbuild';
import { cpSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { globSync } from 'tinyglobby';

process.chdir(`${import.meta.dirname}/..`);
rmSync('dist', { recursive: true, force: true });

// A `NAME.child.ts` runs as a process or thread of its own; see platform/bundled.ts.
const children = globSync('src/main/**/*.child.ts').map((file) => [basename(file, '.ts'), file]);

/** Gives the window the list of its tabs, so that a new tab touches only its own folder. */
const findTabs = {
  name: 'tabs',
  setup({ onResolve, onLoad }) {
    const files = globSync('src/renderer/*/tab.tsx').sort();
    const imports = files.map((file, index) => `import tab${index} from './${file}';`).join('');
    const contents = `${imports} export default [${files.map((_, index) => `tab${index}`)}];`;
    onResolve({ filter: /^virtual:tabs$/ }, ({ path }) => ({ path, namespace: 'tabs' }));
    onLoad({ filter: /./, namespace: 'tabs' }, () => ({ contents, resolveDir: '.' }));
  },
};

const forNode = { bundle: true, outdir: 'dist', format: 'esm', platform: 'node', target: 'node20' };

await Promise.all([
  build({
    ...forNode,
    entryPoints: { cli: 'src/main/cli/main.ts', ...Object.fromEntries(children) },
    splitting: true,
    packages: 'external',
    loader: { '.sh': 'text' },
  }),
  build({
    ...forNode,
    entryPoints: { desktop: 'src/main/desktop/main.ts' },
    external: ['electron'],
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  }),
  // A sandboxed preload script must be one CommonJS file.
  build({
    ...forNode,
    entryPoints: ['src/main/desktop/preload.ts'],
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    external: ['electron'],
  }),
  build({
    entryPoints: ['src/renderer/index.tsx'],
    outdir: 'dist/renderer',
    bundle: true,
    minify: true,
    target: 'chrome140',
    loader: { '.svg': 'dataurl' },
    plugins: [findTabs],
  }),
]);

cpSync('src/renderer/index.html', 'dist/renderer/index.html');
cpSync('assets/icons', 'dist/icons', { recursive: true });
