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
	gatesOff    []string
	environment []string
}

// hurried spends memory to save CPU, of which starting planes takes most.
func hurried() pace {
	return pace{
		binderResync: 2 * time.Second,
		apiFlags: []string{
			"--enable-priority-and-fairness=false",
			"--etcd-count-metric-poll-period=0",
			"--watch-cache-sizes=" + strings.Join(unusedResources(), "#0,") + "#0",
		},
		// It serves flow control alone. With an older etcd, it polls for three seconds a minute for each resource, and fails.
		gatesOff:    []string{"SizeBasedListCostEstimate"},
		environment: []string{"GOGC=400"},
	}
}

// unusedResources have nothing to do with storage. They do without watch caches, which cost CPU even when empty.
func unusedResources() []string {
	return strings.Fields(`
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
