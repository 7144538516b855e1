import { createInterface } from 'node:readline';

export const canAsk = (): boolean => process.stdin.isTTY && process.stderr.isTTY;

/** Ctrl-C and Ctrl-D count as no. */
export function confirm(question: string): Promise<boolean> {
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    prompt.on('close', () => resolve(false));
    prompt.question(`${question} [y/N] `, (answer) => {
      resolve(/^y(es)?$/i.test(answer.trim()));
      prompt.close();
    });
  });
}
