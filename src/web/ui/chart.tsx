import type { CSSProperties, ReactNode } from 'react';

export interface Span {
  start: number;
  end: number;
}

export interface Bar extends Span {
  /** This CSS class gives it a colour and a pattern. */
  kind: string;
  title: string;
}

export interface Lane {
  key: string;
  label: ReactNode;
  note?: string;
  bars: Bar[];
}

interface ChartProps {
  span: Span;
  ticks: { at: number; label: string }[];
  lanes: Lane[];
  /** These are drawn behind every lane. */
  shades?: Bar[];
  now?: number;
}

/** Draws bars along a time axis, in lanes. */
export function Chart({ span, ticks, lanes, shades = [], now }: ChartProps): ReactNode {
  const percent = (at: number): number =>
    Math.min(100, Math.max(0, ((at - span.start) / (span.end - span.start)) * 100));
  const left = (at: number): CSSProperties => ({ left: `${percent(at)}%` });
  const draw = (bars: Bar[], className: string): ReactNode =>
    bars
      .filter(({ start, end }) => end >= span.start && start <= span.end)
      .map(({ start, end, kind, title }, index) => (
        <span
          key={index}
          className={`${className} ${kind}`}
          style={{ ...left(start), width: `${percent(end) - percent(start)}%` }}
          role="img"
          aria-label={title}
          title={title}
        />
      ));
  return (
    <div className="chart">
      <div className="backdrop">
        {draw(shades, 'shade')}
        {ticks.map(({ at, label }) => (
          <span key={at} className={percent(at) > 72 ? 'tick late' : 'tick'} style={left(at)}>
            {percent(at) < 93 && <span>{label}</span>}
          </span>
        ))}
        {now !== undefined && now >= span.start && now <= span.end && (
          <span className="now" style={left(now)}>
            <span>now</span>
          </span>
        )}
      </div>
      <ul>
        {lanes.map(({ key, label, note, bars }) => (
          <li key={key}>
            <div className="label">
              {label}
              {note && <small>{note}</small>}
            </div>
            <div className="track">{draw(bars, 'bar')}</div>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function Legend({ kinds }: { kinds: [kind: string, label: string][] }): ReactNode {
  return (
    <ul className="legend" aria-label="Legend">
      {kinds.map(([kind, label]) => (
        <li key={kind}>
          <span className={`swatch ${kind}`} />
          {label}
        </li>
      ))}
    </ul>
  );
}
