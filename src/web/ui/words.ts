export const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const plural = (count: number, noun: string): string =>
  `${count.toLocaleString()} ${count === 1 ? noun : `${noun}s`}`;

const PROVIDERS: Record<string, string> = { k3s: 'K3s', satellite: 'Satellite' };
export const providerName = (provider: string): string => PROVIDERS[provider] ?? provider.toUpperCase();
