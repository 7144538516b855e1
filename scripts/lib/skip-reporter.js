/** Names the tests that did not run. In CI a skipped test fails the run. */
export default class SkipReporter {
  onRunComplete(_contexts, { testResults }) {
    const skipped = testResults
      .flatMap((file) => file.testResults)
      .filter(({ status }) => status !== 'passed' && status !== 'failed');
    if (skipped.length === 0) return;
    console.error(`\nSkipped:\n${skipped.map(({ fullName }) => `  ${fullName}`).join('\n')}`);
    if (process.env.CI) this.error = new Error('A skipped test fails CI.');
  }

  getLastError() {
    return this.error;
  }
}
