import ignore, { type Ignore } from 'ignore';

export const IGNORE_FILE = '.syncboxignore';
/** Our marker and working files. No pattern can bring these back in. */
const OWN_NAME = /^\.syncbox(-|$)/;

const LITTER = new RegExp(
  [
    String.raw`\.DS_Store|\._.*|\.Spotlight-V100|\.fseventsd|\.Trashes|\.Trash-\d+|Thumbs\.db|[Dd]esktop\.ini|lost\+found|@eaDir`,
    String.raw`\.nfs[\da-f]{8,}|\.fuse_hidden[\da-f]+`,
    // Editors' swap, lock and backup files.
    String.raw`\..*\.sw[a-px]|4913|.+~|\.#.+|#.+#|~\$.+|\.~lock\..*#|.*\.kate-swp|\.goutputstream-\w+|.*___jb_(?:tmp|old)___`,
    // Partial downloads.
    String.raw`.+\.(?:crdownload|part|crswap)`,
  ]
    .map((names) => `^(?:${names})$`)
    .join('|'),
  's',
);

/** rsync writes to `.name.XXXXXX`. A word or a date there (`.env.backup`) is a person's choice, not rsync's. */
const RSYNC_TEMPORARY = /^\..+\.(?![a-z]{6}$|\d{6}$)[A-Za-z\d]{6}$/s;
const GIT_LOCK = /(?:^|\/)\.git\/.*\.lock$/s;

/** The library remembers every answer; starting it afresh now and then bounds that memory. */
const ANSWERS_PER_MATCHER = 5000;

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

  excludes(folders: readonly string[]): boolean {
    return new Set(folders).size === this.excluded.size && folders.every((folder) => this.excluded.has(folder));
  }

  /** For a path whose parent is not ignored. */
  ignores(path: string, isFolder: boolean): boolean {
    const name = path.slice(path.lastIndexOf('/') + 1);
    if (OWN_NAME.test(name) || this.excluded.has(path)) return true;
    if (path === IGNORE_FILE) return false;
    if (this.patterns !== '') {
      if (!this.matcher || ++this.answers % ANSWERS_PER_MATCHER === 0) {
        // Beside LFs, a CR may be part of a name: macOS has files called "Icon\r".
        const lines = this.patterns.includes('\n') ? this.patterns : this.patterns.replaceAll('\r', '\n');
        this.matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(lines.normalize('NFC'));
      }
      const { ignored, unignored } = this.matcher.test(isFolder ? `${path}/` : path);
      if (ignored || unignored) return ignored;
    }
    return (
      LITTER.test(name) ||
      (!isFolder && (RSYNC_TEMPORARY.test(name) || (name.endsWith('.lock') && GIT_LOCK.test(path))))
    );
  }

  ignoresWithAncestors(path: string, isFolder: boolean): boolean {
    const cut = path.lastIndexOf('/');
    return (cut > 0 && this.ignoresWithAncestors(path.slice(0, cut), true)) || this.ignores(path, isFolder);
  }
}
