import FastGlobalsEnvironment from './test-environment.js';

let hasFailed = false;

/** Skips every test after the first that fails. Jest's own `--bail` finishes the file, and then writes no result. */
export default class FirstFailureEnvironment extends FastGlobalsEnvironment {
  handleTestEvent({ name, test }) {
    if (name === 'test_fn_failure') hasFailed = true;
    if (name === 'test_start' && hasFailed) test.mode = 'skip';
  }
}
