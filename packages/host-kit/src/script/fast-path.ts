/**
 * The shell function `hand_over`, which reads the payload from stdin. With an answer of the project's process it prints
 * that and exits. Otherwise it returns with the payload in `$payload`, and the script gives it to `prebrief hook`.
 */
export const FAST_PATH = `hand_over() {
  payload=$(cat)
}`;
