# shellcheck shell=bash
# What the node and the commands that run beside it share.

# shellcheck disable=SC2034 # The scripts that source this file use it.
state=$NODE_DIR/state
# shellcheck disable=SC2034 # The scripts that source this file use it.
node_ip=10.250.0.1

say() {
	printf '%4ds  %s\n' "$SECONDS" "$*"
}

# await COMMAND... repeats a command until it passes, and shows its last complaint if it never does.
await() {
	local deadline=$((SECONDS + 300)) output
	until output=$("$@" 2>&1); do
		if ((SECONDS > deadline)); then
			printf 'gave up on: %s\n%s\n' "$*" "$output" >&2
			return 1
		fi
		sleep 1
	done
}

# says PHRASE COMMAND... passes if the command's output has the phrase.
says() {
	local output
	output=$("${@:2}" 2>&1) || true
	[[ $output == *"$1"* ]] || { printf 'want "%s" from "%s", got:\n%s\n' "$1" "${*:2}" "$output" >&2 && return 1; }
}

# daemon PROGRAM [ARGUMENT]... starts a program that runs until the node ends.
daemon() {
	"$@" >>"$NODE_DIR/logs/$1.log" 2>&1 </dev/null &
}

# run_pod NAMESPACE CLAIM SCRIPT runs a script in a pod that has the claim at /data, and prints its output.
run_pod() {
	local pod
	pod=$(
		kubectl --namespace "$1" create --output name -f - <<-EOF
			{apiVersion: v1, kind: Pod, metadata: {generateName: script-}, spec: {restartPolicy: Never,
			 volumes: [{name: data, persistentVolumeClaim: {claimName: $2}}],
			 containers: [{name: main, image: "localhost/shell:node", command: [sh, -c, "$3"], volumeMounts: [{name: data, mountPath: /data}]}]}}
		EOF
	) &&
		await says Succeeded kubectl --namespace "$1" get "$pod" --output 'jsonpath={.status.phase}' &&
		kubectl --namespace "$1" logs "$pod" &&
		kubectl --namespace "$1" delete "$pod" >/dev/null
}

# make_credentials DIR NAMES writes what a control plane needs. NAMES are the server's, beyond loopback.
make_credentials() (
	mkdir -p "$1"
	cd "$1" || exit
	issue() {
		openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -keyout "$1.key" -out "$1.crt" "${@:2}" 2>/dev/null
	}
	signed=(-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE)
	issue ca -subj /CN=authority
	issue server "${signed[@]}" -subj /CN=server -addext "subjectAltName=DNS:localhost,IP:127.0.0.1,$2"
	issue admin "${signed[@]}" -subj /O=system:masters/CN=admin
	openssl ecparam -genkey -name prime256v1 -noout -out token.key
)

# write_kubeconfig DIR SERVER prints an administrator's kubeconfig for credentials from make_credentials.
write_kubeconfig() {
	cat <<-EOF
		{apiVersion: v1, kind: Config, current-context: admin,
		 contexts: [{name: admin, context: {cluster: cluster, user: admin}}],
		 clusters: [{name: cluster, cluster: {server: "$2", certificate-authority-data: $(base64 -w0 "$1/ca.crt")}}],
		 users: [{name: admin, user: {client-certificate-data: $(base64 -w0 "$1/admin.crt"), client-key-data: $(base64 -w0 "$1/admin.key")}}]}
	EOF
}

# import_folder IMAGE DIR ENTRYPOINT makes an image of one layer. ENTRYPOINT is a JSON list.
import_folder() {
	local dir digest
	dir=$(mktemp -d)
	tar -cf "$dir/layer.tar" -C "$2" .
	digest=$(sha256sum <"$dir/layer.tar")
	cat >"$dir/config.json" <<-EOF
		{"os": "linux", "architecture": "$(dpkg --print-architecture)", "config": {"Entrypoint": $3, "Env": ["PATH=/bin"]},
		 "rootfs": {"type": "layers", "diff_ids": ["sha256:${digest%% *}"]}}
	EOF
	echo "[{\"RepoTags\": [\"$1\"], \"Config\": \"config.json\", \"Layers\": [\"layer.tar\"]}]" >"$dir/manifest.json"
	tar -c -C "$dir" manifest.json config.json layer.tar | ctr images import - >/dev/null
	rm -r "$dir"
}
