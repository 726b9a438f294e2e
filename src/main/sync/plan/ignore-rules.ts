import ignore, { type Ignore } from 'ignore';

export const IGNORE_FILE = '.syncboxignore';
/** Our marker and working files. No pattern can bring these back in. */
const OWN_NAME = /^\.syncbox(-|$)/;

const anyOf = (...names: string[]): RegExp => new RegExp(`^(?:${names.join('|')})$`, 's');

const LITTER_FOLDER = anyOf(String.raw`\.Spotlight-V100|\.fseventsd|\.Trashes|\.Trash-\d+|lost\+found|@eaDir`);
const LITTER_FILE = anyOf(
  String.raw`\.DS_Store|\._.*|\.Trashes|Thumbs\.db|[Dd]esktop\.ini|\.nfs[\da-f]{8,}|\.fuse_hidden[\da-f]+`,
  // Editors' swap, lock and backup files. Japanese titles often end in a subtitle between tildes.
  String.raw`\..*\.sw[g-px]|(?!.* ~[^~]+~$).+~|\.#.+|#.+#|~\$.+|\.~lock\..*#`,
  String.raw`.*\.kate-swp|\.goutputstream-\w+|.*___jb_(?:tmp|old)___`,
  // Partial downloads.
  String.raw`.+\.(?:crdownload|part|crswap)`,
);

/**
 * rsync writes to `.name.XXXXXX`, with six random letters and digits. Six that a person might choose (`.env.prod01`,
 * `.rc.Backup`, `.rc.oldMac`) are taken to be a person's.
 */
const RSYNC_TEMPORARY = /^(?!\.env\.)\..+\.(?![A-Z]?[a-z\d]+$|[A-Z\d]+$|[a-z]{2,}[A-Z][a-z]+\d*$)[A-Za-z\d]{6}$/s;
const GIT_LOCK = /(?:^|\/)\.git\/.*\.lock$/s;

/** The library remembers every answer; starting it afresh now and then bounds that memory. */
const ANSWERS_PER_MATCHER = 5000;

/** Beside LFs, a CR may be part of a name: macOS has files called "Icon\r". */
export function linesOf(patterns: string): string[] {
  return patterns.normalize('NFC').split(patterns.includes('\n') ? '\n' : '\r');
}

export type IgnoreReason = 'own-name' | 'left-out' | 'pattern' | 'litter';

/** What this device does not sync: its excluded folders, `.syncboxignore`, and then the defaults. */
export class IgnoreRules {
  private matcher?: Ignore;
  private answers = 0;
  private readonly excluded: Set<string>;

  constructor(
    readonly patterns: string,
    excluded: readonly string[],
  ) {
    this.excluded = new Set(excluded);
  }

  /** For a path whose parent is not ignored. */
  ignores(path: string, isFolder: boolean): boolean {
    return this.reasonToIgnore(path, isFolder) !== undefined;
  }

  reasonToIgnore(path: string, isFolder: boolean): IgnoreReason | undefined {
    const name = path.slice(path.lastIndexOf('/') + 1);
    if (OWN_NAME.test(name)) return 'own-name';
    if (this.excluded.has(path)) return 'left-out';
    if (path === IGNORE_FILE) return undefined;
    if (this.patterns !== '') {
      if (!this.matcher || ++this.answers % ANSWERS_PER_MATCHER === 0) {
        this.matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(linesOf(this.patterns).join('\n'));
      }
      const { ignored, unignored } = this.matcher.test(isFolder ? `${path}/` : path);
      if (ignored || unignored) return ignored ? 'pattern' : undefined;
    }
    const isLitter = isFolder
      ? LITTER_FOLDER.test(name)
      : LITTER_FILE.test(name) || RSYNC_TEMPORARY.test(name) || (name.endsWith('.lock') && GIT_LOCK.test(path));
    return isLitter ? 'litter' : undefined;
  }

  ignoresWithAncestors(path: string, isFolder: boolean): boolean {
    const cut = path.lastIndexOf('/');
    return (cut > 0 && this.ignoresWithAncestors(path.slice(0, cut), true)) || this.ignores(path, isFolder);
  }
}
