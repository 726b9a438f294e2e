import type { JSX } from 'preact';
import type { Programme } from '../../shared/control/recorder.ts';
import { whenOf } from '../../shared/texts/recorder.ts';
import { Badge, Button, List, ProblemNote, Row, Section, useQuery, useText } from '../kit/index.ts';
import { markOf } from './looks.ts';

const SHOWN = 6;

interface MatchesProps {
  phrase: string;
  onPick(id: string): unknown;
}

function Programmes({ programmes, onPick }: { programmes: Programme[] } & Pick<MatchesProps, 'onPick'>): JSX.Element {
  const t = useText();
  const row = (programme: Programme): JSX.Element => {
    const { id, title, channel } = programme;
    const mark = markOf(programme);
    return (
      <Row key={id} title={title} detail={`${t(whenOf(programme))} · ${channel}`}>
        {mark ? (
          <Badge tone={mark.tone}>{t(mark.label)}</Badge>
        ) : (
          <Button label={t(`Book ${title}`, `${title} を予約`)} onClick={() => onPick(id)}>
            {t('Book', '予約')}
          </Button>
        )}
      </Row>
    );
  };
  return <List>{programmes.map(row)}</List>;
}

function Nearest({ phrase, onPick }: MatchesProps): JSX.Element | null {
  const t = useText();
  const { data: near } = useQuery('recorder.near', { phrase, limit: SHOWN }, ['recorder.changed']);
  if (!near) return null;
  return near.length > 0 ? (
    <Section title={t('No good match. The nearest:', '一致する番組はありません。近い番組:')}>
      <Programmes programmes={near} onPick={onPick} />
    </Section>
  ) : (
    <Section title={t('Matches', '一致する番組')} padded>
      <p class="muted">{t('No upcoming programme matches.', '一致する今後の番組はありません。')}</p>
    </Section>
  );
}

export function Matches({ phrase, onPick }: MatchesProps): JSX.Element | null {
  const t = useText();
  const { data, problem } = useQuery('recorder.search', { phrase, limit: SHOWN }, ['recorder.changed']);
  if (!data) return <ProblemNote problem={problem} />;
  const matches = data.filter(({ loose }) => !loose);
  if (matches.length === 0) return <Nearest phrase={phrase} onPick={onPick} />;
  return (
    <Section title={t('Matches', '一致する番組')}>
      <Programmes programmes={matches} onPick={onPick} />
    </Section>
  );
}
