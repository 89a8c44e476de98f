#!/bin/sh
# A quick stand-in for Claude Code. It speaks the same stream, and does what $HOME/agent/<Item number>.sh or
# $HOME/agent/default.sh says, with the functions below. Each run leaves its prompt and arguments in $HOME/runs.

case $1 in
  --version) echo '0.0.0 (scripted)'; exit ;;
  auth)
    if [ -e "$HOME/logged-out" ]; then echo '{"loggedIn":false}'; exit 1; fi
    echo '{"loggedIn":true}'; exit ;;
esac

# A one-shot question is answered by $HOME/passes/<pass>.sh, with `answer JSON`. Each is added to <pass>.asked.
case $* in *--json-schema*)
  case $* in *'"verdict"'*) pass=assess ;; *'"refactor"'*) pass=branch-name ;; *) pass=display-name ;; esac
  mkdir -p "$HOME/passes"
  question=$(cat)
  printf '%s %s\n' "$(printf %s "$*" | tr '\n' ' ')" "$question" >>"$HOME/passes/$pass.asked"
  answer() {
    printf '{"type":"result","is_error":false,"result":"%s"}\n' "$(printf %s "$1" | sed 's/[\\"]/\\&/g')"
    exit 0
  }
  [ ! -e "$HOME/passes/$pass.sh" ] || . "$HOME/passes/$pass.sh"
  answer 'I have no script for this.' ;;
esac

# Runs of one Item are numbered from 1. Making the folder is atomic, so a doubled agent would show.
mkdir -p "$HOME/runs/$HELM_ITEM_NUMBER" "$HOME/sessions" "$HOME/gates"
RUN=1
until mkdir "$HOME/runs/$HELM_ITEM_NUMBER/$RUN" 2>/dev/null; do RUN=$((RUN + 1)); done
record=$HOME/runs/$HELM_ITEM_NUMBER/$RUN
case $* in *.helm-prompt.txt*) in_pane=true ;; *) in_pane=false ;; esac
if $in_pane; then cat .helm-prompt.txt; else cat; fi >"$record/prompt"
printf '%s\n' "$@" >"$record/args"
env >"$record/env"
echo $$ >"$record/pid"

session=session-$HELM_ITEM_NUMBER-$RUN
while [ $# -gt 0 ]; do
  if [ "$1" = --resume ]; then
    session=$2
    if [ ! -e "$HOME/sessions/$session" ]; then
      echo '{"type":"result","subtype":"error_during_execution","is_error":true,"errors":["No conversation found with session ID"]}'
      exit 1
    fi
  fi
  shift
done
echo "{\"type\":\"system\",\"subtype\":\"init\",\"session_id\":\"$session\"}"

# Like the real one, it reports the cost of the whole session: a quarter of a dollar for each run.
echo >>"$HOME/sessions/$session"
cost=$(($(wc -l <"$HOME/sessions/$session") * 25))e-2

result() {
  echo "{\"type\":\"result\",\"subtype\":\"success\",\"total_cost_usd\":$cost,\"usage\":{\"input_tokens\":100,\"output_tokens\":10},$1}"
  exit 0
}
say() { echo "{\"type\":\"assistant\",\"message\":{\"content\":[{\"type\":\"text\",\"text\":\"$1\"}]}}"; }
commit() { git add --all && git commit --quiet --message "${1:-Work}"; }
report() { printf '%s\n' "{\"summary\":\"$1\"${2:+,$2}}" >"$HELM_RESULT_FILE"; }
work() { echo "$HELM_ITEM_NUMBER run $RUN" >>"${1:-work.txt}" && commit && report 'Did the work.'; }
crash() { result '"is_error":true,"api_error_status":500,"result":"API Error: 500"'; }
bad_login() { result '"is_error":true,"api_error_status":401,"result":"Failed to authenticate."'; }
usage_limit() {
  [ -z "$1" ] || echo "{\"type\":\"rate_limit_event\",\"rate_limit_info\":{\"status\":\"rejected\",\"resetsAt\":$1}}"
  result '"is_error":true,"api_error_status":429,"result":"You have hit your limit"'
}
gate() {
  touch "$HOME/gates/$1.reached"
  until [ -e "$HOME/gates/$1.open" ]; do sleep 0.1; done
}

# In a pane of Okena it prints plain text, and its result appears only at its end.
if $in_pane; then
  say() { echo "$1"; }
  report() { printf '%s\n' "{\"summary\":\"$1\"${2:+,$2}}" >"$record/report"; }
  result() {
    [ ! -e "$record/report" ] || cp "$record/report" "$HELM_RESULT_FILE"
    exit 0
  }
  usage_limit() {
    echo "■ You've hit your usage limit. Try again in 2 seconds."
    exit 1
  }
fi

script=$HOME/agent/$HELM_ITEM_NUMBER.sh
[ -e "$script" ] || script=$HOME/agent/default.sh
. "$script"
result '"is_error":false,"result":"Finished."'
