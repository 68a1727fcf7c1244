#!/bin/sh
# Creates the namespace unless it exists. Histories are kept as long as joorsync
# keeps a delivery's body.
set -eu

for _ in $(seq 30); do
	if temporal operator namespace describe --namespace default >/dev/null 2>&1 ||
		temporal operator namespace create --namespace default --retention 30d; then
		exit 0
	fi
	sleep 2 # The server's port opens before the server is ready.
done
exit 1
