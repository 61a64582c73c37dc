import { defineConfig } from 'vitest/config';

/** Each starts processes for every row of a table of faults or SDKs; together they take minutes. */
const MATRICES = [
  'test/proxy/real-clients.test.ts',
  'test/conformance/differential.test.ts',
  'test/check/stdout-faults.test.ts',
  'test/check/silence.test.ts',
  'test/check/process-faults.test.ts',
  'test/check/python-sdks.test.ts',
  'test/check/remote.test.ts',
  'test/check/tool-failed.test.ts',
  'test/check/gateways.test.ts',
  'test/check/everyday.test.ts',
  'test/runtimes/ruby.test.ts',
  'test/diagnose/hangs.test.ts',
  'test/demo/scenarios.test.ts',
];

export default defineConfig({
  test: {
    chaiConfig: { truncateThreshold: 400 },
    // Generous, because no test measures time: these only end a test that hangs.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000 } },
    maxWorkers: 3,
    // Loading the source anew for each file would take a third of the time.
    isolate: false,

    setupFiles: 'test/support/setup.ts',
    maxConcurrency: 3,
    globalSetup: 'test/support/python-environments.ts',
    projects: [
      { extends: true, test: { name: 'main', include: ['test/**/*.test.ts'], exclude: MATRICES } },
      { extends: true, test: { name: 'matrices', include: MATRICES } },
    ],
  },
});
