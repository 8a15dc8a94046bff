# Components with no adapter and no JSON parser. The first argument picks one.

receive() { read -r frame && read -r _; }
send() { printf '%s\nend\n' "$1"; }
emit() { send "{\"command\":\"emit\",\"need_task_ids\":false,$1}"; }

# Sets value to what stands in the frame between $1 and $2.
between() {
	value=${frame#*"$1"}
	value=${value%%"$2"*}
}

Split() {
	case $frame in *'"__heartbeat"'*) send '{"command":"sync"}' && return ;; esac
	between '"id":"' '"' && id=$value
	between '"tuple":["' '"]'
	for word in $value; do emit "\"anchors\":[\"$id\"],\"tuple\":[\"$word\"]"; done
	send "{\"command\":\"ack\",\"id\":\"$id\"}"
}

waiting='0:a "one":bad 2:c ' open=3

Replay() {
	between '"id":' '}' && id=$value
	between '"command":"' '"'
	case $value in
	ack) emit "\"stream\":\"other\",\"tuple\":[[\"acked\",$id]]" && open=$((open - 1)) ;;
	fail) emit "\"id\":$id,\"tuple\":[\"again\"]" ;;
	next)
		[ "$open" -gt 0 ] || exit 0
		first=${waiting%% *} waiting=${waiting#* }
		if [ -n "$first" ]; then
			send "{\"command\":\"emit\",\"id\":${first%:*},\"tuple\":[\"${first#*:}\"]}"
			receive && emit "\"stream\":\"other\",\"tuple\":[$frame]"
		fi
		;;
	esac
	send '{"command":"sync"}'
}

receive
between '"pidDir":"' '"'
: >"$value/$$"
send "{\"pid\":$$}"
while receive; do "$1"; done
