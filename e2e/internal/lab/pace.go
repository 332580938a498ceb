package lab

import (
	"strings"
	"time"
)

// pace is how a lab's planes trade likeness to a real cluster for time.
type pace struct {
	// binderResync is how often a volume binder goes over everything again. Some bindings wait for that.
	binderResync time.Duration
	apiFlags     []string
	// gatesOff are the API server's feature gates that are turned off, in the releases that have them.
	gatesOff  []string
	etcdFlags []string
	// environment is for volbridge and for the parts of a plane.
	environment []string
	// oneThread has the parts of a plane run Go code on one thread. With many more servers than cores,
	// a second one only adds the cost of waking it.
	oneThread bool
}

// hurried saves CPU, of which the planes take most, even while they are idle.
func hurried() pace {
	return pace{
		binderResync: 2 * time.Second,
		apiFlags: []string{
			"--enable-priority-and-fairness=false",
			"--etcd-count-metric-poll-period=0",
			"--etcd-db-metric-poll-interval=0",
			"--watch-cache-sizes=" + strings.Join(uncachedResources(), "#0,") + "#0",
		},
		gatesOff: []string{
			// It serves flow control alone. With an older etcd, it polls for three seconds a minute for each resource, and fails.
			"SizeBasedListCostEstimate",
			// These work in the background, for clusters with several API servers and for metrics.
			"APIServerIdentity", "UnknownVersionInteroperabilityProxy", "DetectCacheInconsistency",
		},
		// Each tick wakes an idle etcd. What it has yet to commit is in its write-ahead log.
		etcdFlags:   []string{"--heartbeat-interval=200", "--backend-batch-interval=1s"},
		environment: []string{"GOGC=400"},
		oneThread:   true,
	}
}

// uncachedResources are those that volbridge does not watch. They do without watch caches, which cost CPU even when empty.
func uncachedResources() []string {
	return strings.Fields(`
		configmaps secrets serviceaccounts services limitranges resourcequotas nodes volumeattachments.storage.k8s.io
		roles.rbac.authorization.k8s.io rolebindings.rbac.authorization.k8s.io
		clusterroles.rbac.authorization.k8s.io clusterrolebindings.rbac.authorization.k8s.io
		endpoints podtemplates replicationcontrollers endpointslices.discovery.k8s.io
		controllerrevisions.apps daemonsets.apps deployments.apps replicasets.apps statefulsets.apps
		horizontalpodautoscalers.autoscaling cronjobs.batch jobs.batch poddisruptionbudgets.policy
		certificatesigningrequests.certificates.k8s.io runtimeclasses.node.k8s.io priorityclasses.scheduling.k8s.io
		flowschemas.flowcontrol.apiserver.k8s.io prioritylevelconfigurations.flowcontrol.apiserver.k8s.io
		ingressclasses.networking.k8s.io ingresses.networking.k8s.io networkpolicies.networking.k8s.io
		ipaddresses.networking.k8s.io servicecidrs.networking.k8s.io
		deviceclasses.resource.k8s.io resourceclaims.resource.k8s.io resourceclaimtemplates.resource.k8s.io resourceslices.resource.k8s.io`)
}

// ordinary is Kubernetes' own defaults.
func ordinary() pace {
	return pace{binderResync: 15 * time.Second, environment: []string{}}
}
