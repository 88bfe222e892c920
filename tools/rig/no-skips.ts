import type { Reporter, TestModule } from 'vitest/node';

/** The one thing that CI can't install. */
const EXCUSED = /\(needs root\)$/;

/** Fails a run in which a test was skipped, as a live test is when its program is missing. */
export const noSkips: Reporter = {
  onTestRunEnd(modules: readonly TestModule[]) {
    const skipped = modules
      .flatMap((each) => [...each.children.allTests('skipped')])
      .filter(({ name }) => !EXCUSED.test(name));
    for (const { module, fullName } of skipped) {
      console.error(`No test may be skipped in CI, and this one was: ${module.relativeModuleId} > ${fullName}`);
      process.exitCode = 1;
    }
  },
};
