# shellcheck shell=bash
# The object store that Velero keeps its backups in.

# start_object_store BUCKET serves S3 at 127.0.0.1:8333, to the keys in the environment.
start_object_store() {
	mkdir /var/lib/objects
	# seaweedfs puts sockets in /tmp, which is read-only in the node. Its own /tmp may hide $NODE_DIR, so no path leads there.
	# Velero needs port 8080.
	(cd /var/lib/objects && TMPDIR=/tmp daemon unshare --mount sh -c 'mount -t tmpfs tmpfs /tmp &&
		exec weed server -s3 -dir=. -ip=127.0.0.1 -master.telemetry=false -volume.port=8081 -volume.max=100')
	await says "$1" make_bucket "$1"
}

# A function, so that each try gets its own input.
make_bucket() { weed shell -master=127.0.0.1:9333 <<<"s3.bucket.create -name $1"; }
