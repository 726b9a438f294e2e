import found from 'virtual:tabs';
import type { Tab } from '../kit/tab.ts';

export const allTabs = (): Tab[] => found.toSorted((one, other) => one.order - other.order);
