import { type FileHandle, open, rename, rm } from 'node:fs/promises';

/** What comes out of a production database is for its harvester's eyes until they say otherwise. */
export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

export async function flush(path: string): Promise<void> {
  const handle = await open(path, 'r');
  await handle.sync().finally(() => handle.close());
}

/** The name shows the old file or the whole new one, even after a power cut. */
export async function replaceFile<T>(path: string, draft: string, write: (file: FileHandle) => Promise<T>): Promise<T> {
  const file = await open(draft, 'w', PRIVATE_FILE);
  try {
    const result = await write(file);
    await file.datasync();
    await rename(draft, path);
    return result;
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  } finally {
    await file.close();
  }
}
