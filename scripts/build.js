import { globSync } from 'tinyglobby';
import { build } from 'esbuild';
import { rmSync } from 'node:fs';
import { basename } from 'node:path';

rmSync('dist', { recursive: true, force: true });

// A `NAME.child.ts` runs as a process or thread of its own; see platform/bundled.ts.
const children = globSync('src/main/**/*.child.ts').map((file) => [basename(file, '.ts'), file]);

await build({
  entryPoints: { cli: 'src/main/cli/main.ts', ...Object.fromEntries(children) },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  packages: 'external',
  loader: { '.sh': 'text' },
});
