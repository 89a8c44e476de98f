/**
 * The script that stands between the daemon and every long-running process. It leads its own process group,
 * and the daemon speaks to it only through files in the step's folder:
 *
 *   claim       a link to the wrapper's pid; making it is atomic, so a step runs at most once
 *   stop        why the step is to end; written by the daemon, or by the wrapper at the deadline
 *   exit        the command's exit code
 *   signalled   the group was told to end, as at a shutdown
 *
 * It is POSIX sh because a Node process would add 40 MB and a Node start to every step.
 * The deadline counts ticks rather than reading a clock, so time asleep is not counted.
 */
export const WRAPPER_SCRIPT = `
folder=$1 ticks=$2 leftovers=$3 keep_awake=$4 errors=$5
shift 5

# The command gets the user's PATH, whatever that lacks.
system() { PATH=$PATH:/usr/bin:/bin "$@"; }

trap ': >"$folder/signalled"' TERM HUP
system ln -s "$$" "$folder/claim" 2>/dev/null || exit 0

end_group() {
  trap '' TERM
  kill -TERM 0
  system sleep "$1"
  kill -KILL 0
}

watch_over() {
  trap '' TERM HUP
  while [ ! -e "$folder/exit" ]; do
    if [ "$ticks" -le 0 ]; then
      (set -C; echo timeout >"$folder/stop")
      end_group 5
    fi
    if [ -e "$folder/stop" ] || [ ! -d "$folder" ]; then end_group 5; fi
    kill -0 "$$" || [ -e "$folder/exit" ] || end_group 5
    system sleep 0.5
    ticks=$((ticks - 1))
  done
}
watch_over &

inhibit() {
  systemd-inhibit --what="$1" --who=Helm --why="An Item is running" tail --pid="$$" -f /dev/null
}
case $keep_awake in
  caffeinate) caffeinate -i -w "$$" & ;;
  # Outside a local session polkit may refuse the first. The second comes last as it can keep the screen unlocked.
  systemd-inhibit) inhibit sleep || inhibit idle & ;;
esac

# In the foreground: a background command would inherit an ignored SIGINT.
"$@" <"$folder/stdin" >>"$folder/stdout" 2>>"$folder/$errors"
echo "$?" >"$folder/exit.tmp" && system mv "$folder/exit.tmp" "$folder/exit"

if [ -e "$folder/stop" ]; then end_group 1; fi
if [ "$leftovers" = end ]; then end_group 0.1; fi
`

export const TICKS_PER_SECOND = 2
