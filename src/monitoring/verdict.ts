/** What a server's answer means for a check. */
export interface Verdict {
  /** `unknown` is no data, NaN or an error. Like `fail`, it is not a pass. */
  is: 'pass' | 'fail' | 'unknown';
  value: number | null;
  /** The start of what is said of it, which holds neither the value nor the text of an error. */
  lead: string;
  detail?: string;
}
