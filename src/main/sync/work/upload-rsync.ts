import { randomBytes } from 'node:crypto';
import { noRoom } from '../../../shared/texts/sync-safety.ts';
import * as texts from '../../../shared/texts/sync.ts';
import { here } from '../../server/quote.ts';
import type { RsyncResult } from '../../server/rsync.ts';
import { inStaging } from '../remote/commit-script.ts';
import { forEachInSlices } from '../time-slices.ts';
import { type Context, describeTransfer, flushingMeanwhile, type Job, type StepOf, transferTraits } from './context.ts';
import { digestOnServer, hashLargeLocal, isLarge, readLocal } from './identify.ts';
import { resumeName } from './resuming.ts';
import { commitUploads, flushStaged, newBatchName, type Upload, uploadsFor } from './upload.ts';

function discard(dropped: Upload[]): string[] {
  const files = dropped.filter(({ entry }) => entry.kind !== 'folder').map(({ staged }) => here(staged));
  return files.length > 0 ? [`rm -rf ${files.join(' ')}`] : [];
}

interface Resuming {
  upload: Upload;
  batch: string;
  /** The folder on the server that holds what an earlier attempt sent. */
  earlier: string;
  earlierBytes: number;
}

async function stageForResuming({ server, notes }: Context, upload: Upload): Promise<Resuming> {
  const { staged } = upload;
  const top = `${notes.deviceId}-${resumeName(staged)}`;
  const batch = `${top}/${randomBytes(4).toString('hex')}`;
  const { output } = await server.run(
    `keep_for_resuming ${inStaging(top)} ${here(staged)}; size_of ${inStaging(`${top}/earlier`, staged)}`,
  );
  const earlierBytes = Number(output.toString()) || 0;
  return { upload, batch, earlier: `${server.facts.store}/staging/${top}/earlier`, earlierBytes };
}

function isCurrent({ root }: Context, { item, entry }: Upload): boolean {
  return item.local === entry && root.shows(item, entry);
}

export async function sendToStaging(
  context: Context,
  batch: string,
  uploads: Upload[],
  { cancel, resuming, from = context.root.path }: { cancel: AbortSignal; resuming?: Resuming; from?: string },
): Promise<RsyncResult & { flushErrors?: string }> {
  const { server, reporter, room } = context;
  const hasOldVersions = uploads.some(({ task }) => task.server?.kind === 'file');
  const outdated = new AbortController();
  const transfer = reporter.transfer({ ...describeTransfer('up', uploads), bytes: resuming?.earlierBytes }, (onBytes) =>
    server.rsync({
      direction: 'up',
      localFolder: from,
      serverFolder: `${server.facts.store}/staging/${batch}`,
      paths: uploads.map(({ staged }) => staged),
      bases: [...(resuming ? [resuming.earlier] : []), ...(hasOldVersions ? [server.facts.root] : [])],
      throttle: context.throttles.up,
      onBytes,
      cancel: AbortSignal.any([cancel, outdated.signal]),
      ...transferTraits(uploads),
    }),
  );
  if (!resuming) return transfer;
  let [flushErrors, ticks] = ['', 0];
  const result = await flushingMeanwhile(transfer, async () => {
    // No use sending the rest of a file that has changed or gone; what has arrived serves the next attempt.
    if (!isCurrent(context, resuming.upload)) outdated.abort();
    const file = inStaging(batch, resuming.upload.staged);
    const { status, errors } = await server.run(`[ ! -f ${file} ] || flush ${file}`);
    if (status !== 0) flushErrors ||= errors;
    // Something else may be filling the disk too.
    if (++ticks % 4 === 0 && (await room.measure('server')) < 0) {
      const { task, item, entry } = resuming.upload;
      task.problem = noRoom(item.path, 'server', entry.size);
      outdated.abort();
    }
  });
  return { ...result, flushErrors };
}

/** rsync copies a file that is being rewritten without complaint, so each is judged on its own. */
async function judgeStaged(
  context: Context,
  batch: string,
  uploads: Upload[],
  { outcome, errors }: RsyncResult,
): Promise<Record<'intact' | 'spoilt', Upload[]>> {
  const files = uploads
    .filter(({ entry }) => entry.kind !== 'folder')
    .map(({ staged, entry }) => ({ path: staged, kind: entry.kind }));
  const staged =
    outcome === 'whole'
      ? undefined
      : await digestOnServer(context.server, inStaging(batch), outcome === 'partial' ? files : []);
  const [intact, spoilt]: [Upload[], Upload[]] = [[], []];
  await forEachInSlices(uploads, (upload) => {
    const { item, entry, task } = upload;
    const isUnchanged = isCurrent(context, upload);
    const isStaged =
      entry.kind === 'folder'
        ? !staged
        : entry.hash !== undefined && (!staged || staged.get(upload.staged) === entry.hash);
    // A large file is sent on its mtime alone; if it was only touched, the plan will now see that.
    const isPointless = entry.hash !== undefined && entry.hash === task.server?.hash;
    (isUnchanged && isStaged && !isPointless ? intact : spoilt).push(upload);
    if (!isUnchanged) {
      context.scanner.doubt(item);
      if (isLarge(entry)) task.problem = texts.keepsChanging(item.path);
    } else if (!isStaged && (entry.kind !== 'folder' || outcome === 'failed'))
      task.problem ??= texts.transferFailed(item.path, 'server', errors);
  });
  return { intact, spoilt };
}

export const uploadWithRsync: Job<StepOf<'copy'>> = async (context, tasks, { releaseLane, cancel }) => {
  const { root, server } = context;
  const areLarge = isLarge(tasks[0]?.local);
  const readable: Upload[] = [];
  await forEachInSlices(uploadsFor(context, tasks), (upload) => {
    const { entry, task } = upload;
    if (entry.kind === 'folder' || areLarge || entry.hash || readLocal(context, task)) readable.push(upload);
  });
  if (!areLarge) {
    // The next batch is hashed while this one is sent.
    await context.lastBatchSent;
    releaseLane();
  }
  // During that wait a file may have changed, gone or come to be ignored.
  const uploads = readable.filter(({ item, entry }) => item.local === entry && root.showsFolder(item.parent));
  const [first] = uploads;
  if (!first || cancel.aborted) return;
  const resuming = areLarge && uploads.length === 1 ? await stageForResuming(context, first) : undefined;
  const batch = resuming?.batch ?? newBatchName(context);

  const sending = sendToStaging(context, batch, uploads, { cancel, resuming });
  if (!areLarge) context.lastBatchSent = sending.catch(() => {});
  const hashMeanwhile = async (): Promise<void> => {
    for (const { task } of areLarge ? uploads : []) await hashLargeLocal(context, task, cancel);
  };
  const [sent] = await Promise.all([sending, hashMeanwhile()]);
  releaseLane();
  if (cancel.aborted) return void (await server.run(resuming ? 'true' : `rm -rf ${inStaging(batch)}`));
  const { intact, spoilt } = await judgeStaged(context, batch, uploads, sent);

  const toFlush = intact.filter(({ entry }) => entry.kind === 'file').map((upload) => upload.staged);
  const flushed = await server.run(
    [`cd ${inStaging(batch)}`, ...discard(resuming ? [] : spoilt), ...flushStaged(toFlush)].join(' && '),
  );
  if (flushed.status !== 0 || sent.flushErrors)
    for (const { item, task } of intact.splice(0))
      task.problem = texts.transferFailed(item.path, 'server', sent.flushErrors || flushed.errors);
  await commitUploads(context, batch, intact, (_going, dropped) => ({
    commands: [`cd ${inStaging(batch)}`, ...discard(dropped)],
  }));
  if (resuming && first.item.server?.hash === first.entry.hash)
    await server.run(`rm -rf ${inStaging(batch.replace(/\/.*/, ''))}`);
};
