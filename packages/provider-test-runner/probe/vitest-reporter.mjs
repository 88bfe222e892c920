// Vitest compiles a reporter's file as if it were the project's, so the class itself is in vitest.cjs.
export default globalThis[Symbol.for('prebrief.vitestReporter')];
