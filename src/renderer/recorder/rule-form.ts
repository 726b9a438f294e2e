import type { Rule, RuleDraft } from '../../shared/control/recorder.ts';
import { type Problem, ProblemError } from '../../shared/problem.ts';
import { badKeep, noDays, WEEK } from '../../shared/texts/recorder-rules.ts';

/** A rule as its dialog's fields hold it. */
export interface RuleForm {
  words: string;
  match: NonNullable<RuleDraft['match']> | '';
  except: string;
  channel: string;
  genre: string;
  days: number[];
  from: string;
  to: string;
  keep: string;
}

export function formOf(rule: Partial<Rule> = {}): RuleForm {
  const { words = '', match = '', except = [], channel = '', genre = '', days = WEEK, hours, keep = '' } = rule;
  return {
    words,
    match,
    except: except.join(', '),
    channel,
    genre,
    days,
    from: '',
    to: '',
    ...hours,
    keep: String(keep),
  };
}

function refuse(problem: Problem): never {
  throw new ProblemError(problem);
}

export function draftOf({ words, match, except, channel, genre, days, from, to, keep }: RuleForm): RuleDraft {
  const count = keep.normalize('NFKC').trim();
  return {
    words,
    match: match || undefined,
    except: except.split(/[,、，]/).flatMap((term) => term.trim() || []),
    channel,
    genre,
    days: days.length === WEEK.length ? undefined : days.length > 0 ? days : refuse(noDays()),
    hours: from || to ? { from: from || '00:00', to: to || '00:00' } : undefined,
    keep: !count ? undefined : /^[1-9]\d{0,5}$/.test(count) ? Number(count) : refuse(badKeep(keep)),
  };
}
