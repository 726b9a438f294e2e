import { Check, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { Dialog, List, Loaded, Row, useQuery, useText } from '../kit/index.ts';

export function DoctorDialog({ onClose }: { onClose(): void }): JSX.Element {
  const t = useText();
  const query = useQuery('sync.doctor', {}, ['settings']);
  return (
    <Dialog title={t('Connection check', '接続の診断')} onClose={onClose}>
      <div class="card" tabIndex={0} role="group" aria-label={t('Results', '結果')}>
        <Loaded query={query}>
          {(checks) => (
            <List>
              {checks.map(({ name, ok, detail, remedy }) => (
                <Row
                  icon={ok ? Check : X}
                  tone={ok ? 'good' : 'danger'}
                  title={ok ? t(name) : t(`${name.en}: failed`, `${name.ja}: 失敗`)}
                  detail={`${t(detail)} ${remedy ? t(remedy) : ''}`}
                />
              ))}
            </List>
          )}
        </Loaded>
      </div>
    </Dialog>
  );
}
