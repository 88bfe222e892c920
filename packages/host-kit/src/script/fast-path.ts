// hook.sh's way to the project's process, which starts no Node. Teams commit it, so later releases must understand it.
//
// Each process has a folder with a pipe named `bell`, and with links to the folders in which its hosts were started.
// A script makes two pipes there that are named for its pid, and writes the pid to the bell. It then sends its
// variables as `env -0` prints them, a NUL, the payload and a NUL. The process replies with one word on a line:
//
//   working    it is still at it, and another word will follow
//   declined   it has not begun, and the event is for `prebrief hook`
//   nothing    the hook has no output
//   answer     the output follows, and then a full stop, which shows that it is whole
import type { Environment } from '@prebrief/runtime';

export const pipesFolderOf = (env: Environment): string =>
  `${env.PREBRIEF_RUNTIME_DIR || env.TMPDIR || '/tmp'}/prebrief-pipes-${env.USER ?? ''}`;

export const startFolderOf = (env: Environment): string | undefined => env.CLAUDE_PROJECT_DIR || env.PWD;

/**
 * The shell function `hand_over`, which reads the payload from stdin. With an answer of the project's process it prints
 * that and exits. Otherwise it returns with the payload in `$payload`, and the script gives it to `prebrief hook`.
 */
export const FAST_PATH = `# One request to a running process. It gives 0 for an answer, 1 if the process has not begun, and 2 if it may have.
exchange() {
  trap '' PIPE
  # A pipe that is first opened for both directions can then be opened for one without waiting.
  command exec 5<>"$pipe.out" && command exec 6<"$pipe.out" 5>&- && echo $$ >&4 &&
    command exec 5>"$pipe.in" && [ -p "$pipe.in" ] || return 1
  # From here on, the death of the process shows at the pipes.
  trap '' ALRM
  PATH=$host_path PWD=$PWD PREBRIEF_HOOK_PARENT=$PPID /usr/bin/env -0 >&5 &&
    printf '\\000%s\\000' "$payload" >&5 || return 1
  while read -r word <&6; do
    case $word in
    working) kill -s USR2 $$ || break ;;
    declined) return 1 ;;
    nothing) return 0 ;;
    answer) answer=$(cat <&6) && [ "$answer" != "\${answer%.}" ] && return 0 ;;
    esac
  done
  return 2
}
# All that can block is in the exchange, which runs in the background. This shell watches over it.
attend() {
  pipe=$1/$$ answer='' ended='' timer='' quiet=0
  command exec 3<>"$1/bell" && command exec 4>"$1/bell" 3<&- && mkfifo "$pipe.in" "$pipe.out" || return 1
  trap 'ended=1; kill "$timer"' USR1
  trap 'quiet=0' USR2
  {
    exchange
    outcome=$?
    kill -s USR1 $$
    [ "$outcome" = 0 ] && printf %s "\${answer%.}"
    exit "$outcome"
  } &
  worker=$!
  until [ "$ended" ]; do
    sleep 1 >/dev/null &
    timer=$!
    [ "$ended" ] && kill "$timer"
    # A signal cuts the first wait short.
    wait "$timer" || wait "$timer"
    [ "$ended" ] && break
    # Nobody reads the bell of a process that has died.
    (echo >&4) || { kill -s ALRM "$worker" && trap '' USR1 && break; }
    quiet=$((quiet + 1))
    if [ "$quiet" -ge 15 ]; then
      trap '' USR1
      kill -s KILL "$worker"
      wait "$worker" && return 0
      export PREBRIEF_SILENT="\${1##*@}"
      return 2
    fi
  done
  wait "$worker"
}
hand_over() {
  host_path=$PATH
  PATH=/usr/bin:/bin:$PATH
  payload=$(cat)
  pipes=\${PREBRIEF_RUNTIME_DIR:-\${TMPDIR:-/tmp}}/prebrief-pipes-$USER
  for link in "$pipes"/*/*.start; do
    folder=\${link%/*}
    # shellcheck disable=SC3013,SC3067 # Every shell has -ef and -O.
    if [ "$link" -ef "\${CLAUDE_PROJECT_DIR:-$PWD}" ] && [ -O "$pipes" ] && [ ! -h "$pipes" ] &&
      [ -O "$folder" ] && [ -p "$folder/bell" ]; then
      attend "$folder" 2>/dev/null
      case $? in
      0) exit 0 ;;
      2) export PREBRIEF_DISRUPTION=interrupted && break ;;
      esac
    fi
  done
  exec 4>&-
  PATH=$host_path
}`;
