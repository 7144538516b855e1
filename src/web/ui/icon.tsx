import type { ReactNode } from 'react';

const RING = 'M8 1.750a6.250 6.250 0 1 0 0 12.500 6.250 6.250 0 0 0 0-12.500Z';
const PATHS = {
  ring: RING,
  check: `${RING}M5.300 8.200l1.900 1.900 3.500-3.900`,
  clock: `${RING}M8 4.800V8l2.200 1.400`,
  pause: `${RING}M6.400 5.800v4.400M9.600 5.800v4.400`,
  cross: `${RING}M5.900 5.900l4.200 4.200M10.100 5.900l-4.200 4.200`,
  minus: `${RING}M5.400 8h5.200`,
  info: `${RING}M8 7.500V11M8 5v.1`,
  drain: `${RING}M8 5v6M5.600 8.700L8 11l2.400-2.300`,
  spin: 'M14.250 8A6.250 6.250 0 1 1 8 1.750',
  alert: 'M8 2l6.500 11.500h-13ZM8 6.500v3M8 11.500v.1',
  lock: 'M3.500 7h9v7h-9ZM5.500 7V4.500a2.500 2.500 0 0 1 5 0V7',
  person: 'M8 2a2.750 2.750 0 1 0 0 5.500A2.750 2.750 0 0 0 8 2ZM2.750 14a5.250 4.250 0 0 1 10.500 0',
  freeze: 'M8 1.500v13M2.400 4.750l11.200 6.500M13.600 4.750l-11.200 6.500',
  plus: 'M8 3v10M3 8h10',
  left: 'M10 3L5 8l5 5',
  right: 'M6 3l5 5-5 5',
};
export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
