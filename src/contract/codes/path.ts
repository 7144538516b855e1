/** Where a Drover server shows a code's entry. The console imports this file, so it must import nothing. */
export const pathOfCode = (code: string): string => `/codes/${encodeURIComponent(code)}`;
