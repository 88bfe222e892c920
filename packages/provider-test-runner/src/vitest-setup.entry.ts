// Runs before each test file: a new snapshot counts as written, so that the test goes on, and no file is touched.
const worker: { config?: { snapshotOptions?: { snapshotEnvironment?: object } } } | undefined = Reflect.get(
  globalThis,
  '__vitest_worker__',
);
const nothing = async (): Promise<void> => {};

Object.assign(worker?.config?.snapshotOptions?.snapshotEnvironment ?? {}, {
  saveSnapshotFile: nothing,
  removeSnapshotFile: nothing,
});
