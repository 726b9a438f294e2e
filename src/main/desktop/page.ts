import { protocol, session } from 'electron';
import { readFile } from 'node:fs/promises';

export const PAGE_URL = 'syncbox://app/index.html';

const FILE_TYPES: Record<string, string> = {
  'syncbox://app/index.html': 'text/html; charset=utf-8',
  'syncbox://app/index.js': 'text/javascript; charset=utf-8',
  'syncbox://app/index.css': 'text/css; charset=utf-8',
};
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; base-uri 'none'; form-action 'none'";

export function isOurPage(url: string | undefined): boolean {
  return url?.split('#')[0] === PAGE_URL;
}

/** Must run before the app is ready. */
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: 'syncbox', privileges: { standard: true, secure: true } }]);
}

/** Serves the window's three files, and grants it nothing else. */
export function servePage(): void {
  protocol.handle('syncbox', async (request) => {
    const url = request.url.split('#')[0]!;
    const type = FILE_TYPES[url];
    if (!type) return new Response(null, { status: 404 });
    const body = await readFile(new URL(`renderer${new URL(url).pathname}`, import.meta.url));
    return new Response(body, { headers: { 'content-type': type, 'content-security-policy': POLICY } });
  });
  session.defaultSession.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
  session.defaultSession.setPermissionCheckHandler(() => false);
  // The spell checker would download dictionaries.
  session.defaultSession.setSpellCheckerEnabled(false);
  session.defaultSession.setSpellCheckerLanguages([]);
}
